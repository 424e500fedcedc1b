"""Which simulated workers do not try, and how many of them a study's rules caught."""

from collections import Counter
from collections.abc import Mapping

from evalsite.studies.models import Study
from evalsite.studies.simulation.persona import HONEST
from evalsite.studies.tasks.base import Task

MOST_SPAMMERS = 0.9


def kind_of(task: Task, number: int, spammers: float) -> str:
    """Give the kind of worker who comes after `number` others. Spammers come evenly, each kind in turn."""
    before = round(number * spammers)
    return HONEST if round((number + 1) * spammers) == before else task.spammers[before % len(task.spammers)]


def caught(study: Study, kinds: Mapping[str, str]) -> tuple[Counter[str], Counter[str]]:
    """Count how many of each kind were excluded, and how many took part. `kinds` is by `Worker.key`."""
    excluded = study.workers.filter(excluded=True).values_list("key", flat=True)
    return Counter(kinds[key] for key in excluded if key in kinds), Counter(kinds.values())
