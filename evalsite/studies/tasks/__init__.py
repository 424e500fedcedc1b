"""One module a kind of task, each with a subclass of `Task`."""

from collections.abc import Mapping
from typing import Any

from evalsite.studies.tasks.base import Task
from evalsite.studies.tasks.locate import Locate

TASKS: dict[str, type[Task]] = {"locate": Locate}


def task_of(design: Mapping[str, Any]) -> Task:
    return TASKS[design["task"]].model_validate(design)
