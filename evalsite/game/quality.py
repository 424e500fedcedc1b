"""How each player played. These are for a person to judge by; only the checks exclude anyone."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import median
from typing import Any

from django.db.models import F

from evalsite.crowd.exclusions import exclusions_of
from evalsite.crowd.names import pseudonym
from evalsite.game.models import Game, Phrase, Round
from evalsite.game.tally import ANSWERED
from evalsite.game.to_dataset import cleaned

Row = dict[str, Any]

SAME_SPOT = 0.03
"""Of the picture's width and height."""
FEWEST = 3
"""With fewer texts or clicks than this, repetition means nothing."""
LATEST = 200
"""Clicks compared for each player, since every pair is."""


def quality_of(game: Game) -> list[Row]:
    """A row for each player. A measure is None where there is nothing to take it from."""
    said, heard, heard_of = (defaultdict[int | None, list[Any]](list) for _ in range(3))
    phrases = game.phrases.filter(kind=Phrase.Kind.PLAYER, author__erased=False)
    for phrase in phrases.values("author", "text", "seconds", "pasted"):
        said[phrase["author"]].append(phrase)
    rounds = game.rounds.filter(outcome__in=ANSWERED).exclude(phrase__kind=Phrase.Kind.PRACTICE)
    for round in rounds.order_by("id").values(
        *("listener", "listener__excluded", "outcome", "click", "spoken_at", "ended_at"),
        *("phrase__kind", "phrase__author", "phrase__author__excluded", "phrase__author__erased"),
        width=F("target__picture__width"),
        height=F("target__picture__height"),
    ):
        heard[round["listener"]].append(round)
        if not round["listener__excluded"]:
            heard_of[round["phrase__author"]].append(round)
    reasons = exclusions_of(game)
    rows = []
    players = game.players.order_by("number").values_list("id", "number", "unconfirmed", "withdrew", "erased")
    for key, number, unconfirmed, withdrew, erased in players:
        name, measures = (
            pseudonym(number, False),
            _listening(heard[key]) | _speaking(said[key], heard_of[key]),
        )
        rows.append(
            {"player": name}
            | (dict.fromkeys(measures) if erased else measures)
            | {"unconfirmed": unconfirmed, "excluded": reasons.get(name)}
            | {"withdrew": withdrew, "erased": erased}
        )
    return rows


def _listening(rounds: list[Row]) -> Row:
    checks = [each for each in rounds if each["phrase__kind"] == Phrase.Kind.CHECK]
    clicks = [each for each in rounds if each["click"]]
    others = [
        each
        for each in rounds
        if each["phrase__kind"] != Phrase.Kind.CHECK
        and not (each["phrase__author__excluded"] or each["phrase__author__erased"])
    ]
    return {
        "checks": len(checks),
        "checks_passed": _successes(checks),
        "found": _share(_successes(others), len(others)),
        "click_seconds": _median([(each["ended_at"] - each["spoken_at"]).total_seconds() for each in clicks]),
        "same_spot": _same_spot(clicks[-LATEST:]),
    }


def _speaking(phrases: list[Row], hearings: list[Row]) -> Row:
    texts = Counter(cleaned(each["text"]) for each in phrases)
    return {
        "understood": _share(_successes(hearings), len(hearings)),
        "say_seconds": _median([each["seconds"] for each in phrases]),
        "same_text": _share(max(texts.values()), len(phrases)) if len(phrases) >= FEWEST else None,
        "pasted": sum(each["pasted"] for each in phrases),
    }


def _same_spot(clicks: list[Row]) -> float | None:
    if len(clicks) < FEWEST:
        return None
    spots = [(each["click"][0] / each["width"], each["click"][1] / each["height"]) for each in clicks]
    near = (sum(abs(x - u) <= SAME_SPOT and abs(y - v) <= SAME_SPOT for u, v in spots) for x, y in spots)
    return _share(max(near), len(spots))


def _successes(rounds: list[Row]) -> int:
    return sum(each["outcome"] == Round.Outcome.SUCCESS for each in rounds)


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 2) if whole else None


def _median(seconds: Sequence[float]) -> float | None:
    return round(median(seconds), 1) if seconds else None
