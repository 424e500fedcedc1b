"""Reading a study file as the design of its kind of task."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evalsite.crowd.design_file import checked, read_keys
from evalsite.errors import InputError
from evalsite.studies.questions import Question
from evalsite.studies.tasks import TASKS
from evalsite.studies.tasks.base import Task


def read_study_file(path: Path) -> Task:
    return parse_design(read_keys(path))


def parse_design(keys: Mapping[str, Any]) -> Task:
    if keys.get("task") == "game":
        raise InputError("This is a game's file. Give it to `game create`.")
    if keys.get("task") not in list(TASKS):
        raise InputError(f"task: must be {' or '.join(map(repr, TASKS))}.")
    return checked(TASKS[keys["task"]], keys, list(Question.model_fields))
