"""A first design for a dataset: the paper's numbers, as far as the dataset can meet them."""

from itertools import count
from typing import Any

from django.db.models import Count, Exists, OuterRef

from evalsite.console.drafts.designs import design_from, plan_of
from evalsite.corpus.lookup import split_order
from evalsite.corpus.models import Dataset, Expression, Object
from evalsite.crowd.design import Preset
from evalsite.errors import InputError
from evalsite.game.models import Game
from evalsite.studies.models import Study
from evalsite.studies.tasks import TASKS, task_class

QUALITY = {"practice": 2, "checks": 4}
MOST_TICKED = 2
"""Each further system costs as much again, so that is for the researcher to ask for."""
GAME_TARGETS = 200
NO_SPARE = "Off, since this dataset has too few human references to spare."
GAME = Preset(
    "The ReferIt game",
    "One player describes and the other clicks. It collects expressions, tests systems, or both.",
)


def presets() -> dict[str, Preset]:
    return {name: task_class(name).preset for name in TASKS} | {"game": GAME}


def pictures_by_split(dataset: Dataset) -> dict[str, int]:
    """Count the pictures of each split that can be shown."""
    pictured = dataset.targets.exclude(object__picture__file="")
    rows = pictured.values_list("split").annotate(pictures=Count("object__picture", distinct=True))
    return dict(sorted(rows, key=lambda row: split_order(row[0])))


def free_name(start: str) -> str:
    taken = {name for kind in (Study, Game) for name in kind.objects.values_list("name", flat=True)}
    return next(name for n in count(1) if (name := start if n == 1 else f"{start}-{n}") not in taken)


def preset_for(task: str, dataset: Dataset) -> tuple[dict[str, Any], dict[str, str]]:
    """Give the preset's keys, and what to say beside some of them."""
    keys = {"name": free_name("game" if task == "game" else "study"), "task": task, "dataset": dataset.name}
    tries = [keys | each for each in (_games(dataset) if task == "game" else _studies(keys, dataset))]
    for quality, hints in ((QUALITY, {}), ({}, dict.fromkeys(QUALITY, NO_SPARE))):
        for each in tries:
            try:
                plan_of(design_from(each | quality))
            except InputError:
                continue
            return each | quality, hints
    return tries[0] | QUALITY, {}


def _games(dataset: Dataset) -> list[dict[str, Any]]:
    things = Object.objects.filter(picture__dataset=dataset).exclude(picture__file="").count()
    sizes = [GAME_TARGETS, None] if things > GAME_TARGETS else [None]
    return [{"targets": size, "rounds": 10} for size in sizes]


def _studies(given: dict[str, Any], dataset: Dataset) -> list[dict[str, Any]]:
    """Give the designs to try, from the paper's size down."""
    pictures, defaults = pictures_by_split(dataset), task_class(given["task"]).model_construct(**given)
    splits = [split for split in pictures if split.startswith("test")] or list(pictures)[-1:]
    said = Expression.objects.filter(system=OuterRef("pk"), position=defaults.texts_shown - 1)
    covering = {
        split: list(
            dataset.systems.filter(Exists(said.filter(target__split=split)))
            .order_by("id")
            .values_list("name", flat=True)
        )
        for split in splits
    }
    fullest = max(covering.values(), key=len, default=[])[:MOST_TICKED]
    splits = [split for split in splits if set(fullest) <= set(covering[split])]
    keys = {"splits": splits} | defaults.preset_keys(fullest)
    most = min([defaults.targets, *(pictures[split] for split in splits)])
    return [keys | {"targets": max(1, size)} for size in (most, most * 3 // 4, most // 2)]
