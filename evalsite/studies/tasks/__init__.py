"""One module a kind of task, each with a subclass of `Task`."""

from collections.abc import Mapping
from typing import Any

from evalsite.studies.tasks.base import Task
from evalsite.studies.tasks.locate import Locate
from evalsite.studies.tasks.rate_set import RateSet

TASKS: dict[str, type[Task]] = {"locate": Locate, "rate-set": RateSet}


def task_of(design: Mapping[str, Any]) -> Task:
    return TASKS[design["task"]].model_validate(design)
