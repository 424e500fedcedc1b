"""What workers really earned by the hour."""

import statistics
from collections.abc import Iterable
from datetime import timedelta
from decimal import ROUND_CEILING, Decimal

from django.db.models import QuerySet

from evalsite.recruiting import adjustments, budget, ledger, review
from evalsite.recruiting.models import Entry, Posting, Submission
from marketplace.money import rounded

READING = timedelta(minutes=5)
"""The most that counts of the time between accepting and starting: people line tasks up."""


def hours_of(submission: Submission) -> Decimal | None:
    """Time the work up to its code, with every wait for a partner, but not beyond the time allowed."""
    visit = submission.visit
    if visit is None or visit.finished_at is None or visit.turned_away:
        return None
    start = max(min(submission.started_at or visit.arrived_at, visit.arrived_at), visit.arrived_at - READING)
    seconds = min((visit.finished_at - start).total_seconds(), 60 * submission.posting.minutes_allowed)
    return Decimal(max(1, round(seconds))) / 3600


def earnings_of(submissions: QuerySet[Submission]) -> dict[int | None, Decimal]:
    """Add up rewards and bonuses, paid or on their way, by submission."""
    entries = Entry.objects.filter(submission__in=submissions, kind__in=budget.PAYMENTS)
    return budget.sums_by_submission(entries.exclude(state=Entry.State.FAILED))


def wages_of(submissions: QuerySet[Submission]) -> dict[int, Decimal]:
    earned = earnings_of(submissions)
    paid = review.paid(submissions).select_related(None).select_related("visit").prefetch_related("posting")
    timed = ((each.pk, hours_of(each)) for each in paid)
    return {key: rounded(earned[key] / hours) for key, hours in timed if hours}


def summary_of(wages: Iterable[Decimal]) -> dict[str, Decimal] | None:
    ordered = sorted(wages)
    return {"median": rounded(statistics.median(ordered)), "lowest": ordered[0]} if ordered else None


def top_ups(submissions: QuerySet[Submission], wage: Decimal) -> list[tuple[Submission, Decimal]]:
    """Work out what brings each paid worker up to this hourly wage."""
    for posting in Posting.objects.filter(pk__in=submissions.values("posting")):
        adjustments.read_back(posting)
    earned = earnings_of(submissions)
    # An approval that is still on its way will be paid at the reward of the day.
    coming = Entry.objects.filter(submission__in=submissions, kind=Entry.Kind.APPROVE, state__in=ledger.OPEN)
    for entry in coming.select_related("posting"):
        earned[entry.submission_id] += entry.posting.reward - entry.amount
    timed = ((each, hours_of(each)) for each in review.paid(submissions))
    due = (
        (each, rounded(round(wage * hours, 8), ROUND_CEILING) - earned[each.pk])
        for each, hours in timed
        if hours
    )
    return [(each, amount) for each, amount in due if amount > 0]
