"""What a posting has spent and promised. Whatever adds to that holds the posting's row lock."""

import math
from collections import defaultdict
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from django.db.models import F, QuerySet, Sum

from analysis.messages import Remedy
from evalsite.errors import InputError
from evalsite.recruiting.models import Entry, Posting, Submission
from marketplace.money import ZERO, from_cents, to_cents

Kind, State = Entry.Kind, Entry.State
PLACES = (Kind.PUBLISH, Kind.EXTEND)
PAYMENTS = (Kind.APPROVE, Kind.BONUS)


class OverBudget(InputError):
    """A step would commit more than the posting's budget."""


class Spending(NamedTuple):
    paid: Decimal
    """Rewards, bonuses and their fees that the service has taken."""
    committed: Decimal
    """That, and all that it may yet take for places and payments that have been asked for."""
    left: Decimal


def locked(posting: Posting) -> Posting:
    return Posting.objects.select_for_update().get(pk=posting.pk)


def standing(posting: Posting) -> QuerySet[Entry]:
    return posting.entries.exclude(state=State.FAILED)


def places_of(posting: Posting) -> int:
    return int(standing(posting).aggregate(n=Sum("places", default=0))["n"])


def _cents(entries: QuerySet[Entry]) -> int:
    return int(entries.aggregate(n=Sum(F("amount_cents") + F("fee_cents"), default=0))["n"])


def sums_by_submission(entries: QuerySet[Entry]) -> dict[int | None, Decimal]:
    """Add up the amounts, without fees. A submission that has no entry gets 0."""
    rows = entries.values_list("submission").annotate(Sum("amount_cents"))
    return defaultdict(lambda: ZERO, {submission: from_cents(cents) for submission, cents in rows})


def _held(posting: Posting) -> int:
    """Add up what all the places hold at today's reward. The fee rises with that in proportion."""
    rows = standing(posting).filter(kind__in=PLACES).values_list("places", "amount_cents", "fee_cents")
    reward = to_cents(posting.reward)
    return sum(math.ceil(Fraction((amount + fee) * places * reward, amount)) for places, amount, fee in rows)


def spending_of(posting: Posting) -> Spending:
    entries = standing(posting)
    # The service approves by itself what nobody decides, so undecided work is owed too.
    undecided = posting.submissions.filter(status=Submission.Status.SUBMITTED).exclude(
        pk__in=entries.filter(kind=Kind.APPROVE).values("submission")
    )
    if not posting.endpoint:  # A plain link approves nothing by itself.
        undecided = undecided.none()
    rewards = _cents(entries.filter(kind=Kind.APPROVE))
    rewards += sum(to_cents(posting.reward) + fee for fee in undecided.values_list("fee_cents", flat=True))
    if not (posting.stopped and posting.in_progress == 0):
        rewards = max(rewards, _held(posting))
    committed = rewards + _cents(entries.filter(kind=Kind.BONUS))
    paid = _cents(entries.filter(kind__in=PAYMENTS, state=State.DONE))
    return Spending(from_cents(paid), from_cents(committed), from_cents(posting.budget_cents - committed))


def require_room(posting: Posting, before: Spending) -> None:
    """Refuse what this transaction has added beyond the budget. What was promised earlier is paid."""
    after, currency = spending_of(posting), posting.offer.currency
    if after.left < 0 and after.committed > before.committed:
        raise OverBudget(
            f"That would commit {after.committed} {currency}, and the budget is "
            f"{posting.budget} {currency}. ",
            Remedy(
                f"`recruit budget --posting {posting.pk}` raises it.",
                "Raise it with “Change the budget” on the Pay tab.",
            ),
        )
