"""Choosing what a player describes or hears next."""

import random
from collections import Counter
from collections.abc import Sequence

from django.db.models import Count

from evalsite.game.models import GameTarget, Meeting, Phrase, Player
from evalsite.game.transaction import Table
from evalsite.storage.rows import fetch

PLAYERS = ""
"""All players' waiting expressions, as one source beside the systems."""

LOOKAHEAD = 20
"""Among this many of the next in line, one in a picture that the players have not seen is preferred."""


def target_for(table: Table, *players: Player) -> GameTarget | None:
    """Targets with others of their type first, then those with the fewest expressions."""
    met = Meeting.objects.filter(player__in=players)
    free = table.game.targets.filter(open=True).exclude(id__in=met.values("target"))
    line = list(free.order_by("alone", "expressions", "id").values_list("id", "alone", "picture")[:LOOKAHEAD])
    if not line:
        return None
    seen = set(met.values_list("picture", flat=True))
    return fetch(GameTarget, "id", min(line, key=lambda each: (each[1], each[2] in seen))[0])[0]


def recording_for(table: Table, listener: Player, sources: Sequence[str]) -> Phrase | None:
    """From the source that this listener has heard least. Each system is one, and so is `PLAYERS`."""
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
    """The oldest, so that a game that stops early has some targets fully judged.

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
