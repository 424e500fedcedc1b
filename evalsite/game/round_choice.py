"""Choosing what a player describes or hears next."""

import random
from collections import Counter
from collections.abc import Sequence

from django.db.models import Count, Q

from evalsite.game.design import GameDesign
from evalsite.game.models import GameTarget, Meeting, Phrase, Player
from evalsite.game.tally import ANSWERED, RUNNING
from evalsite.game.transaction import Table
from evalsite.storage.rows import fetch

PLAYERS = ""
"""All players' waiting expressions, as one source beside the systems."""

LOOKAHEAD = 20
"""Among this many of the next in line, one in a picture that the players have not seen is preferred."""


def target_for(table: Table, *players: Player) -> GameTarget | None:
    """Choose a target to describe: with others of its type first, then with the fewest expressions."""
    met = Meeting.objects.filter(player__in=players)
    free = table.game.targets.filter(open=True).exclude(id__in=met.values("target"))
    line = list(free.order_by("alone", "expressions", "id").values_list("id", "alone", "picture")[:LOOKAHEAD])
    if not line:
        return None
    seen = set(met.values_list("picture", flat=True))
    return fetch(GameTarget, "id", min(line, key=lambda each: (each[1], each[2] in seen))[0])[0]


def recording_for(table: Table, listener: Player, sources: Sequence[str]) -> Phrase | None:
    """Choose a recording from the source, a system or `PLAYERS`, that this listener has heard least."""
    heard = Counter[str]()
    if table.rules.systems:
        rows = listener.heard.filter(speaker=None).values_list("phrase__system").annotate(Count("id"))
        heard.update(dict(rows))
    for system in sorted(sources, key=lambda name: (heard[name], random.random())):
        if phrase := _next(table, listener, Phrase.Kind.SYSTEM if system else Phrase.Kind.PLAYER, system):
            return phrase
    return None


def reference_for(table: Table, listener: Player, kind: Phrase.Kind) -> Phrase | None:
    return _next(table, listener, kind, "")


def _next(table: Table, listener: Player, kind: Phrase.Kind, system: str) -> Phrase | None:
    """Choose the oldest expression, so that a game that stops early has some targets fully judged.

    Its author has met its target, so nobody is dealt their own.
    """
    waiting = table.game.phrases.filter(open=True, kind=kind, system=system)
    unmet = waiting.exclude(target__in=listener.meetings.values("target"))
    line = list(unmet.order_by("id").values_list("id", "target__picture")[:LOOKAHEAD])
    if not line:
        return None
    if kind not in Phrase.STUDIED:
        random.shuffle(line)
    seen = set(listener.meetings.values_list("picture", flat=True))
    return Phrase.objects.select_related("target").get(pk=min(line, key=lambda each: each[1] in seen)[0])


def system_due_for(table: Table, player: Player) -> Phrase | None:
    """Give a system's expression if the player's next round must be one. A running round counts as played.

    In a game that also collects expressions, partners would otherwise never hear a system. They part for
    these rounds, as they do for a check, and each gets what looks like any other recording.
    """
    rules = table.rules
    if not (rules.systems and rules.expressions):
        return None
    listened = player.heard.filter(outcome__in=(RUNNING, *ANSWERED)).aggregate(
        systems=Count("id", filter=Q(phrase__kind=Phrase.Kind.SYSTEM)),
        checks=Count("id", filter=Q(phrase__kind=Phrase.Kind.CHECK)),
    )
    round = table.round_of(player)
    played = player.tries + bool(round and not round.ended_at) - listened["checks"]
    if listened["systems"] < _least_heard(rules, played + 1):
        return recording_for(table, player, rules.systems)
    return None


def _least_heard(rules: GameDesign, played: int) -> int:
    """How many of a player's first `played` rounds, checks aside, must be systems'.

    In each stretch of rounds that earns a code, systems have the share that they have of the game's work,
    rounded up. Their rounds come last and together, so that partners are parted once and at one time.
    """
    stretches = -(-played // rules.working_rounds)
    end = stretches * rules.working_rounds
    share = -(-end * rules.clicks_a_target // rules.rounds_a_target)
    return share - (end - played)
