"""The analysis of each kind of task: a folder with its `plan`, its `results` and its `wording`.

Each of those is loaded on use, since the site's pages need a plan without pandas.
"""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from analysis.power.task import TaskPlan
    from analysis.studies.task import TaskResults
    from analysis.writeup.task import TaskWording

Design = Mapping[str, Any]

TASKS = {
    "locate": "analysis.tasks.locate",
    "rate-set": "analysis.tasks.rate_set",
    "point": "analysis.tasks.point",
    "compare": "analysis.tasks.compare",
    "game": "analysis.tasks.game",
}


def plan_of(design: Design) -> "TaskPlan":
    return cast("TaskPlan", _part(design, "plan"))


def results_of(design: Design) -> "TaskResults":
    return cast("TaskResults", _part(design, "results"))


def wording_of(design: Design) -> "TaskWording":
    return cast("TaskWording", _part(design, "wording"))


def _part(design: Design, module: str) -> object:
    if design["task"] not in TASKS:
        raise ValueError(f"There is no task named {design['task']!r}. This version has: {', '.join(TASKS)}.")
    return getattr(import_module(f"{TASKS[design['task']]}.{module}"), module.capitalize())(design)
