"""Practice and hidden checks: a lone listener, and one of the dataset's own references."""

from functools import lru_cache

from django.db.models import QuerySet

from evalsite.crowd.seeded_order import lot
from evalsite.game import round_choice
from evalsite.game.models import Phrase, Player, Round
from evalsite.game.tally import ANSWERED, JUDGED
from evalsite.game.transaction import Table


def due_for(table: Table, player: Player) -> Phrase | None:
    """What the player must hear before any other round."""
    rules = table.rules
    if rules.practice:
        practised = player.heard.filter(phrase__kind=Phrase.Kind.PRACTICE, outcome__in=JUDGED).count()
        if practised < rules.practice and (
            phrase := round_choice.reference_for(table, player, Phrase.Kind.PRACTICE)
        ):
            return phrase
    if rules.checks:
        reached = sum(place <= player.tries for place in _places(rules.seed, rules.rounds, rules.checks))
        if _answered(player).count() < reached:
            return round_choice.reference_for(table, player, Phrase.Kind.CHECK)
    return None


def failure_of(table: Table, player: Player) -> str | None:
    """Why the frozen rule excludes the player, if it does. It never overrules a reinstatement."""
    outcomes = list(_answered(player).values_list("outcome", flat=True))
    missed = len(outcomes) - outcomes.count(Round.Outcome.SUCCESS)
    if missed <= table.rules.check_misses or player.exclusions.exists():
        return None
    return f"Missed {missed} of {len(outcomes)} checks; the game allows {table.rules.check_misses}."


@lru_cache(maxsize=64)
def _places(seed: int, rounds: int, checks: int) -> list[int]:
    """After how many tries each check comes. The same for all, so that partners are parted together."""
    return sorted(range(rounds), key=lambda place: lot(seed, "check", place))[:checks]


def _answered(player: Player) -> QuerySet[Round]:
    return player.heard.filter(phrase__kind=Phrase.Kind.CHECK, outcome__in=ANSWERED)
