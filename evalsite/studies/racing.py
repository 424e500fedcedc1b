"""Work for a paid worker when free slots run short, since they are paid for a whole assignment.

Some slots are at risk: they are leased, or filled by somebody whose answers go if a crowd service does not
stand behind them. A racer is dealt the same stimuli without slots. Their answers take the slots if those come
free, and are otherwise kept as late ones, so counts stay exact. Callers that deal hold the study's lock.
"""

import math
from collections import Counter
from collections.abc import Iterable

from django.db.models import Case, Count, Q, QuerySet, TextField, When
from django.db.models.functions import Cast, Coalesce

from evalsite.studies.models import Assignment, Study, Trial

Row = tuple[int, int, int, str]
"""A slot, with its stimulus, picture and systems."""

_UNFINISHED = Q(assignment__pay=Assignment.Pay.BY_SERVICE, assignment__finished_at=None)
_GONE = _UNFINISHED & Q(assignment__state=Assignment.State.LAPSED)


def abandoned(study: Study) -> list[Row]:
    """Slots filled by a service's workers who seem to have left, where nobody is answering again yet."""
    gone = Assignment.objects.filter(
        worker__study=study,
        worker__excluded=False,
        state=Assignment.State.LAPSED,
        pay=Assignment.Pay.BY_SERVICE,
    )
    return _uncovered(_seated(Trial.objects.filter(assignment__in=gone)))[0]


def at_risk(study: Study) -> list[Row]:
    """Every slot that may yet come free: first those without a racer, and those of the idlest workers."""
    holders = Assignment.objects.filter(worker__study=study, worker__excluded=False).filter(
        Q(finished_at=None) | Q(worker__unconfirmed=True)
    )
    risky = Q(finished_at=None) | _UNFINISHED | Q(worker__unconfirmed=True)
    uncovered, covered = _uncovered(_seated(Trial.objects.filter(risky, assignment__in=holders)))
    return uncovered + covered


def _seated(trials: QuerySet[Trial]) -> list[Row]:
    idle_since = Coalesce("assignment__answered_at", "assignment__started_at")
    rows = trials.filter(slot__isnull=False).order_by(Case(When(_GONE, 0), default=1), idle_since, "pk")
    return list(rows.values_list("slot", "stimulus", "picture", Cast("stimulus__systems", TextField())))


def _uncovered(slots: list[Row]) -> tuple[list[Row], list[Row]]:
    """Each racer of a stimulus covers one of its slots, in their order. Returns the others, and those."""
    is_live = Q(finished_at__isnull=False) | Q(assignment__state=Assignment.State.WORKING)
    racers = _counted(_unseated({row[1] for row in slots}).filter(is_live).exclude(_GONE))
    parts: tuple[list[Row], list[Row]] = [], []
    for row in slots:
        parts[racers[row[1]] > 0].append(row)
        racers[row[1]] -= 1
    return parts


def _unseated(stimuli: Iterable[int]) -> QuerySet[Trial]:
    return Trial.objects.filter(stimulus__in=stimuli, slot=None, worker__excluded=False)


def _counted(trials: QuerySet[Trial]) -> Counter[int]:
    return Counter(dict(trials.values_list("stimulus").annotate(Count("pk"))))


def workers_needed(study: Study) -> int:
    """At least this many must still finish, counting those at work, unless somebody is excluded."""
    unsafe = Q(trial__finished_at=None) | Q(
        trial__assignment__pay=Assignment.Pay.BY_SERVICE, trial__assignment__finished_at=None
    )
    slots = study.slots.filter(unsafe)
    spare = _counted(
        _unseated(slots.values_list("stimulus", flat=True)).exclude(finished_at=None).exclude(_UNFINISHED)
    )
    by_picture = Counter[int]()
    for stimulus, picture, count in slots.values_list("stimulus", "stimulus__target__picture").annotate(
        Count("pk")
    ):
        by_picture[picture] += max(0, count - spare[stimulus])
    return int(max([math.ceil(by_picture.total() / study.design["batch"]), *by_picture.values()]))
