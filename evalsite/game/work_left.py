"""The work that a game has left: what is free to be dealt, and what running rounds may yet give back."""

from collections import Counter

from django.db.models import Count, Q, QuerySet

from evalsite.game.models import Game, Phrase, Player, Round
from evalsite.game.rounds import LOADING_SECONDS
from evalsite.game.tally import JUDGED, RUNNING
from evalsite.game.transaction import Table

LONGEST_WAIT = 300
"""Seconds for which anybody waits for work, however long the game's rounds are."""


def has_free_work(game: Game) -> bool:
    return game.targets.filter(open=True).exists() or _recordings(game).exists()


def free_targets(game: Game) -> set[int]:
    """The targets that are to be described, or have an expression to be heard."""
    described = game.targets.filter(open=True).values_list("id", flat=True)
    return {*described, *_recordings(game).values_list("target", flat=True)}


def held_targets(table: Table) -> set[int]:
    """The targets of running rounds, which may soon leave work for others. One that drags on is left out."""
    recent = _running(table.game).filter(dealt_at__gt=table.after(-LONGEST_WAIT))
    return set(recent.values_list("target", flat=True))


def may_get_work(table: Table, player: Player) -> bool:
    """Whether a round that others are playing can soon leave work that this player may be dealt."""
    return bool(held_targets(table) - set(player.meetings.values_list("target", flat=True)))


def longest_wait(table: Table) -> float:
    """Seconds enough for a running round, and for the round that follows if it goes to another who waits."""
    return min(LONGEST_WAIT, 2 * (LOADING_SECONDS + table.rules.round_seconds))


def rounds_left(game: Game) -> Counter[int]:
    """By target, how many more times a player must speak or listen if no expression fails."""
    left, placed = Counter[int](), Counter[int]()
    dealt = Count("rounds", filter=Q(rounds__outcome__in=(RUNNING, *JUDGED), rounds__void=False))
    for _, target, kind, taken in _recordings(game).values_list("id", "target", "kind").annotate(n=dealt):
        is_system = kind == Phrase.Kind.SYSTEM
        left[target] += game.design["judgments"] - taken if is_system else 1
        placed[target] += not is_system
    for target, kind in _running(game).values_list("target", "phrase__kind"):
        left[target] += 1 if kind else 2
        placed[target] += kind != Phrase.Kind.SYSTEM
    verified = game.phrases.filter(verified=True, withheld=False, target__open=True)
    placed.update(verified.values_list("target", flat=True))
    for target in game.targets.filter(open=True).values_list("id", flat=True):
        left[target] += 2 * max(1, game.design["expressions"] - placed[target])
    return left


def _recordings(game: Game) -> QuerySet[Phrase]:
    return game.phrases.filter(open=True, kind__in=Phrase.STUDIED)


def _running(game: Game) -> QuerySet[Round]:
    """The running rounds that are the game's work, as practice, checks and warm-ups are not."""
    return game.rounds.filter(Q(phrase=None) | Q(phrase__kind__in=Phrase.STUDIED), due_at__isnull=False)
