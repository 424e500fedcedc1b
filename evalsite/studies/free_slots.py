"""Finding the slots that one worker is dealt, at a cost that is flat in the study's size."""

import json
import math
from bisect import bisect_left
from collections.abc import Hashable, Iterable
from itertools import groupby
from typing import TYPE_CHECKING

from django.db.models import OuterRef, Subquery, TextField
from django.db.models.functions import Cast

from evalsite.studies.models import Slot, Stimulus, Study, Worker
from evalsite.studies.parts import ends_of, slots_dealt
from evalsite.studies.races import Row
from evalsite.studies.sides import kind_of, turn_of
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
    behind = Cast("stimulus__systems", TextField())
    trials = list(worker.trials.values_list("picture", "stimulus__role", behind, "key", "stimulus"))
    met = {each[0] for each in trials}
    had = [
        _kind(task, systems, turn_of(key, stimulus, task.sides))
        for _, role, systems, key, stimulus in trials
        if role == Stimulus.Role.JUDGED
    ]
    free = _first_unmet(worker.study, task, met, LOOKAHEAD * task.batch * task.assignments_per_worker, left)
    ends, turns = ends_of(worker.study), turns_of(task, (row[0] for row in free))
    offered = (FreeSlot(*row[:3], _kind(task, row[3], turns.get(row[0], 0))) for row in free)
    parts = groupby(offered, lambda slot: bisect_left(ends, slot.id))
    return deal_by_part((slots for _, slots in parts), count, had, spread=task.assignments_per_worker > 1)


def turns_of(task: Task, slots: Iterable[int]) -> dict[int, int]:
    """Give the side that each of these slots shows first, if there are several. They take turns by number."""
    if task.sides == 1:
        return {}
    numbers = Slot.objects.filter(pk__in=list(slots)).values_list("pk", "number")
    return {slot: (number - 1) % task.sides for slot, number in numbers}


def _kind(task: Task, systems: str, turn: int) -> Hashable:
    return systems if task.sides == 1 else kind_of(json.loads(systems), turn)


def _first_unmet(study: Study, task: Task, met: set[int], pictures: int, left: list[Row]) -> list[Row]:
    """List the first slots on pictures that were not `met`, enough for so many pictures if there are."""
    stimuli = max(1, math.comb(len(task.systems), task.sides)) * task.targets_per_picture
    per_picture = (task.judgments + bool(task.repeated_share)) * stimuli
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
