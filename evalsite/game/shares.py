"""The systems' share of each player's rounds, in a game that also collects expressions.

Partners would otherwise never hear a system. They part for these rounds, as they do for a check, and
each gets what looks like any other recording.
"""

from django.db.models import Count, Q

from evalsite.game import checks, round_choice
from evalsite.game.design import GameDesign
from evalsite.game.models import Phrase, Player
from evalsite.game.tally import RUNNING
from evalsite.game.transaction import Table


def due_for(table: Table, player: Player) -> Phrase | None:
    """A system's expression, if the player's next round must be one. A running round counts as played."""
    rules = table.rules
    if not (rules.systems and rules.expressions):
        return None
    listened = player.heard.filter(outcome__in=(RUNNING, *checks.ANSWERED)).aggregate(
        systems=Count("id", filter=Q(phrase__kind=Phrase.Kind.SYSTEM)),
        checks=Count("id", filter=Q(phrase__kind=Phrase.Kind.CHECK)),
    )
    round = table.round_of(player)
    played = player.tries + bool(round and not round.ended_at) - listened["checks"]
    if listened["systems"] < _least_heard(rules, played + 1):
        return round_choice.recording_for(table, player, rules.systems)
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
