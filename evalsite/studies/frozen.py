"""What opening a study has fixed for good, read once in each process."""

from dataclasses import dataclass
from functools import lru_cache

from evalsite.studies.models import Stimulus, Study
from evalsite.studies.tasks import task_of
from evalsite.studies.tasks.base import Task


@dataclass(frozen=True)
class Frozen:
    task: Task
    known: dict[str, list[tuple[int, int]]]
    """The practice rounds and the checks, by role: each stimulus with its picture."""


def frozen(study: Study) -> Frozen:
    return _read(study.pk, study.opened_at, study.erasures)


@lru_cache(maxsize=100)
def _read(study: int, opened_at: object, erasures: int) -> Frozen:
    """Read the task and its known stimuli. `opened_at` tells apart studies that had one id (a rollback).

    A practice round or a check whose text was erased is dealt no more, which can leave fewer than planned.
    """
    task = task_of(Study.objects.values_list("design", flat=True).get(pk=study))
    stimuli = Stimulus.objects.filter(target__study=study).order_by("id").values_list("id", "target__picture")
    counts: dict[str, int] = {Stimulus.Role.PRACTICE: task.practice, Stimulus.Role.CHECK: task.checks}
    known = {role: list(stimuli.filter(role=role, erased=False)) if n else [] for role, n in counts.items()}
    practice, checks = (min(n, len(known[role])) for role, n in counts.items())
    return Frozen(task.model_copy(update={"practice": practice, "checks": checks}), known)
