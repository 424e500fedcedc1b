"""What the pages of drafts do with a design: read it, outline it, fit it to its dataset, or delete it."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from typing import Any

from django.db.models import Count

from evalsite.console.kinds import Design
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
from evalsite.studies.candidates import TooSmall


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


def within_reach(design: Design) -> Design:
    """Draw a design and give it back, with `detect` raised to a gap that its dataset can show if need be."""
    kind = kind_for({"task": design.task})
    try:
        kind.plan(design)
    except TooSmall as error:
        if error.gap is None:
            raise
        design = design.model_copy(update={"detect": error.gap})
        kind.plan(design)
    return design


def as_typed(design: Design) -> dict[str, Any]:
    """Give a design's keys as a person would type them, without those that the draw works out."""
    return design.model_dump(exclude=design.derived)


def as_asked(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Give a stored design without what follows from its other keys, so that it follows a change to them."""
    keys = dict(stored)
    if keys.get("quorum") == keys["judgments"] // 2 + 1:
        del keys["quorum"]
    if keys.get("detect"):
        del keys["targets"]
        free = {key: value for key, value in keys.items() if key != "targets_per_picture"}
        with suppress(InputError):
            drawn = kind_for(free).plan(design_from(free)).design
            if drawn.targets_per_picture == keys["targets_per_picture"]:
                return free
    return keys
