"""What each posting of a study or game has cost, under a name of its own, and what they come to together."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from evalsite.recruiting import budget, owed
from evalsite.recruiting.models import Posting
from evalsite.recruiting.services import service_class
from marketplace.money import ZERO


class Spent(NamedTuple):
    name: str
    currency: str
    is_rehearsal: bool
    paid: Decimal
    owed: Decimal
    """What the researcher has yet to pay by hand. It is committed, and not paid."""
    committed: Decimal
    budget: Decimal


def spent_on(posting: Posting) -> Spent:
    spending, debt = budget.spending_of(posting), owed.sum_unmarked(posting, owed=True)
    return Spent(
        name=f"on {service_class(posting.service).title}, posting {posting.pk}",
        currency=posting.offer.currency,
        is_rehearsal=posting.is_rehearsal,
        paid=spending.paid - debt,
        owed=debt,
        committed=spending.committed,
        budget=posting.budget,
    )


def totals_of(parts: Iterable[Spent]) -> list[Spent]:
    """Add up the postings of each currency that has several, keeping rehearsals apart from real money."""
    groups: dict[tuple[str, bool], list[Spent]] = defaultdict(list)
    for each in parts:
        groups[each.currency, each.is_rehearsal].append(each)
    return [_total_of(group) for group in groups.values() if len(group) > 1]


def _total_of(group: list[Spent]) -> Spent:
    return group[0]._replace(
        name=f"on {len(group)} postings together",
        paid=sum((each.paid for each in group), ZERO),
        owed=sum((each.owed for each in group), ZERO),
        committed=sum((each.committed for each in group), ZERO),
        budget=sum((each.budget for each in group), ZERO),
    )
