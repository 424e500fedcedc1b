"""Prolific's records in our terms."""

from datetime import UTC, datetime
from decimal import Decimal
from math import ceil

from evalsite.recruiting.models import Submission
from evalsite.recruiting.services.base import Terms, Work
from marketplace.money import from_cents
from prolific import records

Status = Submission.Status

STATUSES = {
    "AWAITING REVIEW": Status.SUBMITTED,
    "APPROVED": Status.APPROVED,
    "PARTIALLY APPROVED": Status.APPROVED,
    "REJECTED": Status.REJECTED,
    "RETURNED": Status.RETURNED,
    "SCREENED OUT": Status.RETURNED,
    "TIMED-OUT": Status.TIMED_OUT,
}


def status_of(row: records.Submission) -> Submission.Status:
    """Translate a status. One that we do not know holds its place and earns nothing yet."""
    return STATUSES.get(row.status, Status.WORKING)


def work_of(row: records.Submission, fee: Decimal) -> Work:
    return Work(
        row.id, row.participant, status_of(row), fee, _aware(row.started_at), _aware(row.completed_at)
    )


def terms_of(study: records.Study) -> Terms:
    fee = ceil(study.total_cost / study.total_available_places - study.reward)
    minutes = study.maximum_allowed_time
    return Terms(from_cents(ceil(study.reward)), from_cents(fee), ceil(minutes) if minutes else None)


def _aware(moment: datetime | None) -> datetime | None:
    return moment.replace(tzinfo=UTC) if moment and not moment.tzinfo else moment
