"""The exclusion rules. They read checks alone, so no system's texts can get a worker excluded."""

from statistics import median

from evalsite.studies.attempts import attempts_in
from evalsite.studies.models import Stimulus, Worker
from evalsite.studies.tasks.base import Task

LEAST_STRAIGHT = 3
"""Fewer checks than this can be answered alike by chance."""


def rules_in_words(task: Task) -> list[str]:
    """What gets a worker excluded."""
    enough = task.checks * task.assignments_per_worker >= LEAST_STRAIGHT
    every = "check" if task.rated_share == 1 else f"rated check, of {LEAST_STRAIGHT} or more"
    rules = {
        f"passing under {100 * task.min_checks_passed:g}% of the checks": task.min_checks_passed,
        f"a median of under {task.min_seconds:g} seconds a check": task.min_seconds,
        f"straight-lining every {every}": enough
        and task.exclude_straight_lining
        and task.straight_lines_are_careless,
    }
    return [words for words, applies in rules.items() if applies and task.checks]


def broken_rules(worker: Worker, task: Task) -> list[str]:
    """Name the rules broken over all a worker's assignments. Unreached checks count in their favour."""
    if worker.erased:
        return []
    checks = worker.trials.filter(stimulus__role=Stimulus.Role.CHECK)
    attempts = list(attempts_in(checks))
    if not attempts:
        return []
    stimuli = Stimulus.objects.select_related("target").in_bulk([each.stimulus for each in attempts])
    marks = [mark for each in attempts for mark in task.marks(stimuli[each.stimulus], each.answers)]
    unreached = max(0, task.checks * worker.assignments.count() - len(attempts))
    granted = unreached * task.texts_shown
    broken = []
    if (sum(marks) + granted) / (len(marks) + granted) < task.min_checks_passed:
        broken.append(f"passed {sum(marks)} of {len(marks)} checks")
    if unreached:
        return broken
    # Simulated workers do not wait for as long as they claim to have taken.
    simulated = worker.study.simulated
    seconds = median((simulated and each.seconds) or each.server_seconds for each in attempts)
    if seconds < task.min_seconds:
        broken.append(f"took a median of {seconds:.2f} seconds a check")
    tells = task.exclude_straight_lining and task.straight_lines_are_careless
    straight = [found for each in attempts if (found := task.is_straight(each.answers)) is not None]
    if tells and len(straight) >= LEAST_STRAIGHT and all(straight):
        broken.append(f"straight-lined all {len(straight)} {'rated ' * (task.rated_share < 1)}checks")
    return broken
