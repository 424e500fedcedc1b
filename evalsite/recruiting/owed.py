"""Payments on a plain link, which the researcher makes by hand and then marks as paid.

Such an entry counts against the budget like any other, so marking it changes no sum but "paid" and "owed".
Entries of releases up to 0.3.0 are neither owed nor marked. They count as paid, as they did then, and are
pointed out until somebody marks them: calling them owed would invite paying twice.
"""

from collections.abc import Iterable
from decimal import Decimal

from django.db.models import QuerySet, Sum
from django.utils import timezone

from evalsite.audit.log import record
from evalsite.crowd.models import Subject
from evalsite.recruiting import budget
from evalsite.recruiting.log_lines import marked_as_paid
from evalsite.recruiting.models import Entry, Posting, Submission
from evalsite.recruiting.services import service_class
from evalsite.storage.database import writing
from marketplace.money import from_cents


def is_paid_by_hand(posting: Posting) -> bool:
    return not service_class(posting.service).has_accounts


def unmarked(subject: Subject) -> QuerySet[Entry]:
    """Find the payments by hand that nobody has marked as paid."""
    return _unmarked_on(subject.postings.all())


def _unmarked_on(postings: Iterable[Posting]) -> QuerySet[Entry]:
    by_hand = list(filter(is_paid_by_hand, postings))
    payments = Entry.objects.filter(posting__in=by_hand, kind__in=budget.PAYMENTS)
    return payments.filter(state=Entry.State.DONE, paid_at=None).order_by("id")


def sum_unmarked(posting: Posting, *, owed: bool) -> Decimal:
    """Add up what is owed, or else what an earlier release left without a record of payment."""
    entries = _unmarked_on([posting]).filter(owed=owed)
    return from_cents(entries.aggregate(n=Sum("amount_cents", default=0))["n"])


def owed_to(submissions: QuerySet[Submission]) -> dict[int | None, Decimal]:
    entries = Entry.objects.filter(submission__in=submissions, owed=True, state=Entry.State.DONE)
    return budget.sums_by_submission(entries)


def mark_paid(entries: Iterable[Entry], actor: str) -> None:
    """Record that exactly these have been paid. One that is marked already keeps its first mark."""
    with writing():
        for entry in entries:
            row = Entry.objects.filter(pk=entry.pk, paid_at=None)
            if row.update(owed=False, paid_at=timezone.now(), paid_by=actor):
                record(entry.posting.subject.name, marked_as_paid(entry), actor)
