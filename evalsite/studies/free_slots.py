"""Finding the slots that one worker is dealt, at a cost that is flat in the study's size."""

from bisect import bisect_left
from itertools import groupby
from typing import TYPE_CHECKING

from django.db.models import OuterRef, Subquery, TextField
from django.db.models.functions import Cast

from evalsite.studies.models import Stimulus, Study, Worker
from evalsite.studies.parts import ends_of, slots_dealt
from evalsite.studies.races import Row
from evalsite.studies.tasks.base import Task

if TYPE_CHECKING:
    from evalsite.studies.slot_choice import FreeSlot


def has_slot_for(worker: Worker, task: Task) -> bool:
    met = set(worker.trials.values_list("picture", flat=True))
    return bool(_first_unmet(worker.study, task, met, 1, []))


def choose_slots(worker: Worker, task: Task, count: int, left: list[Row]) -> "list[FreeSlot]":
    """Choose a worker's slots from those that are free, and those that others have `left`."""
    # SciPy takes a third of a second to load, which commands that deal nothing should not pay.
    from evalsite.studies.slot_choice import LOOKAHEAD, FreeSlot, deal_by_part

    # Dealing only compares lists of systems, so they stay text.
    trials = list(
        worker.trials.values_list("picture", "stimulus__role", Cast("stimulus__systems", TextField()))
    )
    met = {each[0] for each in trials}
    had = [systems for _, role, systems in trials if role == Stimulus.Role.JUDGED]
    free = _first_unmet(worker.study, task, met, LOOKAHEAD * task.batch * task.assignments_per_worker, left)
    ends = ends_of(worker.study)
    parts = groupby(map(FreeSlot._make, free), lambda slot: bisect_left(ends, slot.id))
    return deal_by_part((slots for _, slots in parts), count, had, spread=task.assignments_per_worker > 1)


def _first_unmet(study: Study, task: Task, met: set[int], pictures: int, left: list[Row]) -> list[Row]:
    """List the first slots on pictures that were not `met`, enough for so many pictures if there are."""
    per_picture = (task.judgments + bool(task.repeated_share)) * len(task.systems) * task.targets_per_picture
    while True:
        first = _first_free(study, count := (pictures + len(met)) * per_picture)
        unmet = [row for row in sorted([*left, *first]) if row[2] not in met][: pictures * per_picture]
        if len(first) < count or len({row[2] for row in unmet}) >= pictures:
            return unmet
        per_picture *= 2  # A later wave can put more slots on a picture than the design does.


def _first_free(study: Study, count: int) -> list[Row]:
    """List the first free slots. With joins or other orders, PostgreSQL reads a nearly full study whole."""
    stimulus = Stimulus.objects.filter(pk=OuterRef("stimulus"))
    picture = Subquery(stimulus.values("target__picture"))
    systems = Subquery(stimulus.values(text=Cast("systems", TextField())))
    free = slots_dealt(study).filter(trial=None).order_by("trial", "id")
    return list(free.values_list("id", "stimulus", picture, systems)[:count])
