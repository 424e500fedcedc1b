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
from evalsite.studies.tasks import TASKS, task_of


def _folders() -> Iterator[tuple[str, Path]]:
    """Yield each one's address under /static/, and its folder."""
    for kind, registry in (("questions", TYPES), ("tasks", TASKS)):
        for name, path in registry.items():
            yield f"{kind}/{name}", Path(inspect.getfile(import_string(path))).parent


@cache
def _template(path: Path) -> Template:
    return Template(path.read_text(encoding="utf-8"))


def page_of(study: Study) -> tuple[str, dict[str, Any]]:
    """Give the worker's template and its context. It includes the question types' parts, then the task's."""
    task, folders = task_of(study.design), dict(_folders())
    used = [*(f"questions/{name}" for name in TYPES), own := f"tasks/{task.task}"]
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
