"""The designs that a new draft can start from, fitted to its dataset."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from analysis.tasks import plan_of
from evalsite.console.drafts.designs import design_from, free_name, pictures_by_split, within_reach
from evalsite.console.kinds import design_types
from evalsite.corpus.models import Dataset
from evalsite.errors import InputError

QUALITY = {"practice": 2, "checks": 4}
DETECT = 5
NO_SPARE = "Off, since this dataset has too few human references to spare."
WIDENED = f"This dataset is too small to detect {DETECT} points. This is the smallest gap that it can."
NO_GAP = "Empty, since this dataset has too few targets or systems to detect any gap. This is only a trial."


class Start(NamedTuple):
    task: str
    title: str
    summary: str
    keys: Mapping[str, Any] = {}
    """Those of the task's cheaper design, if this is it."""


def cheaper_preset(task: str) -> str:
    return f"{task}-cheaper"


def presets() -> dict[str, Start]:
    """Give each task's usual design under the task's name, after its cheaper one if it has one."""
    found = {}
    for task, each in design_types().items():
        if cheaper := plan_of({"task": task}).cheaper:
            found[cheaper_preset(task)] = Start(task, cheaper.title, cheaper.summary, cheaper.keys)
        found[task] = Start(task, *each.preset)
    return found


def preset_for(
    start: Start, dataset: Dataset, systems: int = 2, splits: int = 1
) -> tuple[dict[str, Any], dict[str, str]]:
    """Give a preset's keys as far as the dataset can meet them, and what to say beside some of them.

    A cheaper design keeps only so many `systems` and `splits`, since looks save little with more.
    """
    of_task = design_types()[start.task]
    keys = {"name": free_name(of_task.noun), "task": start.task, "dataset": dataset.name}
    tries = [keys | each for each in of_task.first_designs(keys, dataset)]
    if start.keys:
        pictures = pictures_by_split(dataset)
        largest = sorted(tries[0]["splits"], key=lambda split: -pictures[split])[:splits]
        tries = _as_one_question(
            tries, {**start.keys, "splits": largest, "systems": tries[0]["systems"][:systems]}
        )
    for quality, hints in ((QUALITY, {}), ({}, dict.fromkeys(QUALITY, NO_SPARE))):
        for each in tries:
            try:
                gap = getattr(within_reach(design_from(each | quality)), "detect", None)
            except InputError:
                continue
            if start.keys and gap != DETECT:
                return each | quality | {"detect": gap}, hints | {"detect": WIDENED if gap else NO_GAP}
            return each | quality, hints
    return tries[0] | QUALITY, {}


def _as_one_question(tries: list[dict[str, Any]], keys: dict[str, Any]) -> list[dict[str, Any]]:
    """Give the design with these keys that sizes itself, and after that mere trials."""
    sized = {key: value for key, value in tries[0].items() if key != "targets"} | keys | {"detect": DETECT}
    return [sized, *(each | keys | {"looks": 1} for each in tries)]
