"""What the pages of drafts do with a design: read it, outline it, delete it, or make a first one."""

from collections.abc import Mapping
from itertools import count
from typing import Any

from django.db.models import Count

from evalsite.console.kinds import Design, design_types
from evalsite.corpus.lookup import split_order
from evalsite.corpus.models import Dataset
from evalsite.crowd.kind import Outline
from evalsite.crowd.lifecycle import plan_for
from evalsite.crowd.models import Subject
from evalsite.crowd.subjects import kind_for, kind_of, kinds
from evalsite.errors import InputError
from evalsite.inventory.subjects import SubjectItem
from evalsite.storage.caches import key_of
from evalsite.storage.database import writing

QUALITY = {"practice": 2, "checks": 4}
NO_SPARE = "Off, since this dataset has too few human references to spare."


def design_from(keys: Mapping[str, Any]) -> Design:
    design: Design = kind_for(keys).design(keys)
    return design


def with_flexible_batch(design: Design) -> Design:
    """Make `batch` count as a default, which shrinks to fit the pictures where a chosen one is refused."""
    return type(design).model_construct(design.model_fields_set - {"batch"}, **dict(design))


def version_of(design: Mapping[str, Any]) -> str:
    """Give a digest of what Edit can change, by which a form shows which design it was opened with."""
    return key_of(sorted((key, value) for key, value in design.items() if key != "dropped"))


def outline_of(draft: Subject) -> Outline:
    return kind_of(draft).outline(plan_for(draft))


def delete_draft(draft: Subject) -> None:
    with writing():
        found = type(draft).objects.select_for_update().filter(pk=draft.pk, state=Subject.State.DRAFT).first()
        if found is None:
            raise InputError(f"{draft.name!r} is no longer a draft, so it cannot be deleted.")
        SubjectItem(found).delete()


def pictures_by_split(dataset: Dataset) -> dict[str, int]:
    """Count the pictures of each split that can be shown."""
    pictured = dataset.targets.exclude(object__picture__file="")
    rows = pictured.values_list("split").annotate(pictures=Count("object__picture", distinct=True))
    return dict(sorted(rows, key=lambda row: split_order(row[0])))


def free_name(start: str) -> str:
    taken = {name for kind in kinds() for name in kind.model.objects.values_list("name", flat=True)}
    return next(name for n in count(1) if (name := start if n == 1 else f"{start}-{n}") not in taken)


def preset_for(task: str, dataset: Dataset) -> tuple[dict[str, Any], dict[str, str]]:
    """Give the paper's numbers as far as the dataset can meet them, and what to say beside some keys."""
    of_task = design_types()[task]
    keys = {"name": free_name(of_task.noun), "task": task, "dataset": dataset.name}
    tries = [keys | each for each in of_task.first_designs(keys, dataset)]
    for quality, hints in ((QUALITY, {}), ({}, dict.fromkeys(QUALITY, NO_SPARE))):
        for each in tries:
            try:
                kind_for(keys).plan(design_from(each | quality))
            except InputError:
                continue
            return each | quality, hints
    return tries[0] | QUALITY, {}
