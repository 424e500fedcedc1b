"""Putting the worker's page together from the folders of tasks and question types."""

import inspect
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from django.contrib.staticfiles.finders import FileSystemFinder
from django.core.files.storage import FileSystemStorage
from django.template import Template
from django.utils.module_loading import import_string

from evalsite.studies.models import Study
from evalsite.studies.questions import TYPES
from evalsite.studies.questions.base import Question
from evalsite.studies.tasks import TASKS, task_of
from evalsite.studies.tasks.base import Task


def _folders() -> Iterator[tuple[str, Path]]:
    """Yield each one's address under /static/, and its folder."""
    for kind, registry in (("questions", TYPES), ("tasks", TASKS)):
        for name, path in registry.items():
            yield f"{kind}/{name}", Path(inspect.getfile(import_string(path))).parent


@cache
def _template(path: Path) -> Template:
    return Template(path.read_text(encoding="utf-8"))


def _types_used(task: Task) -> list[str]:
    """Name the types of the questions that any key of the design lists, and those of the task's own steps."""
    listed = [each for _, value in task if isinstance(value, list) for each in value]
    used = {each.type for each in listed if isinstance(each, Question)} | {*task.own_types}
    return [name for name in TYPES if name in used]


def page_of(study: Study) -> tuple[str, dict[str, Any]]:
    """Give the worker's template and its context. It includes the question types' parts, then the task's."""
    task, folders = task_of(study.design), dict(_folders())
    used = [*(f"questions/{name}" for name in _types_used(task)), own := f"tasks/{task.task}"]
    return "studies/worker.html", task.model_dump(include={"title", "consent", "instructions"}) | {
        "task": task,
        "batch": task.trials_per_assignment,
        "simulated": study.simulated,
        "plugins": {each: _template(folders[each] / "templates/screens.html") for each in used},
        "task_guide": _template(folders[own] / "templates/guide.html"),
    }


class Finder(FileSystemFinder):
    """Serves each one's `static` folder, as /static/tasks/NAME/ or /static/questions/NAME/."""

    def __init__(self) -> None:
        self.locations = [(prefix, str(folder / "static")) for prefix, folder in _folders()]
        self.storages = {root: FileSystemStorage(root) for _, root in self.locations}
        for prefix, root in self.locations:
            self.storages[root].prefix = prefix
