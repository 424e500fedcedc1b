"""Work for a paid worker when free slots run short, since they are paid for a whole assignment.

Some slots are at risk: they are leased, or filled by somebody whose answers go if a crowd service does not
stand behind them. A racer is dealt the same stimuli without slots. A slot goes to the first answer that is
sure to count, and others are kept as late ones, so counts stay exact. Writers hold the study's lock.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from django.db.models import Case, Count, Q, QuerySet, TextField, When
from django.db.models.functions import Cast, Coalesce

from evalsite.studies.models import Assignment, Slot, Study, Trial

Row = tuple[int, int, int, str]
"""A slot, with its stimulus, picture and systems."""

State = Assignment.State

_LEFT = (State.LAPSED, State.WITHDRAWN)


def unfinished(assignment: str = "assignment") -> Q:
    """Of a service's worker whose answers go unless they finish. The argument is the path to the model."""
    return Q(
        **{
            f"{assignment}__pay": Assignment.Pay.BY_SERVICE,
            f"{assignment}__state__in": (State.WORKING, *_LEFT),
        }
    )


_GONE = unfinished() & Q(assignment__state__in=_LEFT)
_RISKY = Q(finished_at=None) | unfinished() | Q(worker__unconfirmed=True)


def abandoned(study: Study) -> list[Row]:
    """Slots filled by a service's workers who seem to have left, where nobody is answering again yet."""
    gone = Assignment.objects.filter(
        worker__study=study, worker__excluded=False, state__in=_LEFT, pay=Assignment.Pay.BY_SERVICE
    )
    return _uncovered(_seated(Trial.objects.filter(assignment__in=gone, slot__retired=False)))[0]


def at_risk(study: Study) -> list[Row]:
    """Every slot that may yet come free: first those without a racer, and those of the idlest workers."""
    holders = _risky(study).filter(slot__retired=study.state == Study.State.STOPPED)
    uncovered, covered = _uncovered(_seated(holders))
    return uncovered + covered


def seat_winners(study: Study) -> None:
    """Give each slot that is at risk to the first racer whose answer is not, if there is one."""
    slots = _seated(_risky(study))
    winners = defaultdict[int, list[int]](list)
    safe = _unseated({row[1] for row in slots}).exclude(_RISKY).order_by("-finished_at")
    for trial, stimulus in safe.values_list("pk", "stimulus"):
        winners[stimulus].append(trial)
    for slot, stimulus, _, _ in slots:
        if winners[stimulus]:
            Slot.objects.filter(pk=slot).update(trial=winners[stimulus].pop())


def _risky(study: Study) -> QuerySet[Trial]:
    holders = Assignment.objects.filter(worker__study=study, worker__excluded=False).filter(
        ~Q(state=State.FINISHED) | Q(worker__unconfirmed=True)
    )
    return Trial.objects.filter(_RISKY, assignment__in=holders)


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


def workers_needed(study: Study, slots: QuerySet[Slot] | None = None) -> int:
    """Count those who must still finish, with those at work, to fill it or these slots. It errs low."""
    lacking = lacking_by_picture(study.slots.all() if slots is None else slots)
    return int(max([math.ceil(lacking.total() / study.design["batch"]), *lacking.values()]))


def lacking_by_picture(slots: QuerySet[Slot]) -> Counter[int]:
    """Count the judgments that these slots still need, by picture."""
    unsafe = Q(trial__finished_at=None) | unfinished("trial__assignment")
    slots = slots.filter(unsafe, retired=False)
    spare = _counted(
        _unseated(slots.values_list("stimulus", flat=True)).exclude(finished_at=None).exclude(unfinished())
    )
    by_picture = Counter[int]()
    for stimulus, picture, count in slots.values_list("stimulus", "stimulus__target__picture").annotate(
        Count("pk")
    ):
        by_picture[picture] += max(0, count - spare[stimulus])
    return by_picture
