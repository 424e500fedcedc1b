"""A study's assignments as plain rows, for the command and the console alike."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from django.db.models import Count
from django.utils import timezone

from evalsite.crowd.exclusions import exclusions_of
from evalsite.crowd.names import pseudonym
from evalsite.studies.models import Assignment, Study


def assignments_of(study: Study, numbers: Collection[int] | None = None) -> list[dict[str, Any]]:
    """A row for each assignment, to check completion codes against. A code is listed once shown.

    Somebody who withdrew after finishing keeps theirs, as they are still owed for the work.
    """
    now, reasons = timezone.now(), exclusions_of(study)
    workers = study.workers.all() if numbers is None else study.workers.filter(number__in=numbers)
    assignments = (
        Assignment.objects.filter(worker__in=workers)
        .select_related("worker")
        .annotate(done=Count("trials__finished_at"))
        .order_by("worker__number", "number")
    )
    return [
        {
            "worker": pseudonym(each.worker.number, study.simulated),
            "state": _state(each, now),
            "answered": None if each.worker.erased else each.done,
            "dealt": each.size,
            "minutes": each.finished_at
            and round((each.finished_at - each.started_at).total_seconds() / 60, 1),
            "code": each.code if each.finished_at and each.state != Assignment.State.WITHDRAWN else None,
            "excluded": reasons.get(pseudonym(each.worker.number, study.simulated)),
        }
        for each in assignments
    ]


def _state(assignment: Assignment, now: datetime) -> str:
    if assignment.worker.withdrew:
        return "withdrew"
    return "lapsed" if assignment.finished_at is None and assignment.expires_at < now else assignment.state
