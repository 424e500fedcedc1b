"""The kinds of task that a study can set. Each has a folder here, with a subclass of `Task`."""

from collections.abc import Mapping
from typing import Any, cast

from evalsite.crowd.design import registered
from evalsite.studies.tasks.base import Task

TASKS = {
    "locate": "evalsite.studies.tasks.locate.task.Locate",
    "rate-set": "evalsite.studies.tasks.rate_set.task.RateSet",
    "point": "evalsite.studies.tasks.point.task.Point",
    "compare": "evalsite.studies.tasks.compare.task.Compare",
}
"""The console offers them in this order."""


def task_class(name: object) -> type[Task]:
    return cast(type[Task], registered(TASKS, "task", name))


def task_of(design: Mapping[str, Any]) -> Task:
    return task_class(design["task"]).model_validate(design)
