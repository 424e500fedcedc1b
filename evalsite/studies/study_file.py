"""Reading a study file as the design of its kind of task."""

from collections.abc import Mapping
from typing import Any

from analysis.messages import Remedy
from evalsite.crowd.design_file import checked
from evalsite.errors import InputError
from evalsite.studies.questions import question_keys
from evalsite.studies.tasks import task_class
from evalsite.studies.tasks.base import Task


def parse_design(keys: Mapping[str, Any]) -> Task:
    if keys.get("task") == "game":
        raise InputError("This is a game's file.", Remedy(" Give it to `game create`."), field="task")
    return checked(task_class(keys.get("task")), keys, question_keys())
