"""A lone round of each role in a draft, played in memory. Nothing here writes."""

from collections.abc import Callable
from typing import Any

from django.utils.translation import gettext

from evalsite.corpus.models import Object
from evalsite.crowd.preview import CODE, Sitting
from evalsite.game.design import GameDesign
from evalsite.game.draw import Drawn, Plan, known_of, warm_ups_of
from evalsite.game.models import Phrase, Role, Round
from evalsite.game.moves import Click, Known, Ready, Refused, Report, Say, Shown, fault_in
from evalsite.game.points import points_for
from evalsite.game.shapes import Shape
from evalsite.game.words import tidy

Outcome = Round.Outcome


def begin(plan: Plan, address_of: Callable[[int], str]) -> Sitting:
    """The practice, a round of listening, and one of speaking if the game collects expressions."""
    rounds = [(t, text, True) for t, kind, text in known_of(plan) if kind == Phrase.Kind.PRACTICE]
    heard = [(t, text) for t in plan.drawn[-1:] for text in t.recordings.values()] or warm_ups_of(plan)
    rounds += [(t, text, False) for t, text in heard[:1]]
    hand: list[tuple[Role, Drawn, str | None, bool]] = [(Role.LISTENER, *each) for each in rounds]
    if plan.design.expressions:
        # With no text yet, the researcher hears their own, as a later player would.
        roles = [Role.SPEAKER] if heard else [Role.SPEAKER, Role.LISTENER]
        hand += [(role, plan.drawn[0], None, False) for role in roles]
    cards = [
        {"role": role, "object": t.object, "url": address_of(t.picture), "text": text, "practice": practice}
        for role, t, text, practice in hand
    ]
    return {"hand": cards, "at": -1, "round": {}, "version": 0, "points": 0, "credits": 0, "streak": 0}


def play(rules: GameDesign, sitting: Sitting, move: Known, now: float) -> Refused | None:
    """Make a move, which changes the sitting. `now` is in seconds."""
    round, hand, at = sitting["round"], sitting["hand"], sitting["at"]
    sitting["version"] += 1
    is_running = "started" in round and "outcome" not in round
    if isinstance(move, Ready) and at < len(hand) and (at < 0 or "outcome" in round):
        sitting |= {"at": at + 1, "round": {}}
    elif isinstance(move, Shown):
        round.setdefault("started", now)
    elif is_running and now - round["started"] >= rules.round_seconds:
        _end(sitting, Outcome.TIMEOUT, now)
    elif is_running and isinstance(move, Say):
        if fault := fault_in(move.text, rules):
            return fault
        for later in hand[at:]:
            later["text"] = tidy(move.text)
        _end(sitting, Outcome.QUEUED, now)
    elif is_running and isinstance(move, Click):
        round["click"] = move.point
        found = move.point is not None and _shape(hand[at]).covers(move.point)
        _end(sitting, Outcome.SUCCESS if found else Outcome.MISS, now)
    elif isinstance(move, Report):
        round["reported"] = True
        if is_running:
            _end(sitting, Outcome.REPORTED, now)
    return None


def _end(sitting: Sitting, outcome: Outcome, now: float) -> None:
    round = sitting["round"]
    round |= {"outcome": outcome, "took": now - round["started"]}
    if sitting["hand"][sitting["at"]]["practice"]:
        return
    sitting["credits"] += outcome in (Outcome.SUCCESS, Outcome.QUEUED)
    if outcome == Outcome.SUCCESS:
        round["points"] = points_for(round["took"])
        sitting["points"] += round["points"]
        sitting["streak"] += 1


def state_of(rules: GameDesign, sitting: Sitting, now: float) -> dict[str, Any]:
    """Give the preview's screen, in the shape of `screens.screen_of`."""
    is_over = sitting["at"] == len(sitting["hand"])
    round = None if is_over or sitting["at"] < 0 else _round(rules, sitting, now)
    phase = ("result" if round["outcome"] else "round") if round else "over" if is_over else "home"
    scores = {key: sitting[key] for key in ("points", "streak", "credits")}
    return {
        "type": "state",
        "version": sitting["version"],
        "phase": phase,
        "you": {"nickname": gettext("Preview"), "needed": rules.rounds, "code": CODE if is_over else None}
        | scores,
        "partner": None,
        "notice": None,
        "lobby": None,
        "over": "done" if is_over else None,
        "round": round,
    }


def _round(rules: GameDesign, sitting: Sitting, now: float) -> dict[str, Any]:
    card, round = sitting["hand"][sitting["at"]], sitting["round"]
    shape, speaks, ended = _shape(card), card["role"] == Role.SPEAKER, "outcome" in round
    stage = "loading" if "started" not in round else "speaking" if speaks else "listening"
    return {
        "id": f"{sitting['at']:x}",
        "role": card["role"],
        "live": False,
        "practice": card["practice"],
        "stage": "ended" if ended else stage,
        "image": {"url": card["url"], "width": shape.width, "height": shape.height},
        "seconds": rules.round_seconds,
        "seconds_left": 0 if ended else max(0, rules.round_seconds - now + round.get("started", now)),
        "text": card["text"] if "started" in round else None,
        "target": {"box": shape.box, "outline": shape.outline} if speaks or ended else None,
        "outcome": round.get("outcome"),
        "click": round.get("click"),
        "points": round.get("points", 0),
        "took": round.get("took"),
        "reported": round.get("reported", False),
    }


def _shape(card: dict[str, Any]) -> Shape:
    thing = Object.objects.select_related("picture").get(pk=card["object"])
    return Shape(thing.mask, thing.box, thing.picture.width, thing.picture.height)
