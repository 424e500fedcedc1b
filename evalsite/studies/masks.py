"""Freezing objects' masks with a study, for the tasks that judge by them.

Few commands need pycocotools, so it is loaded on use.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from evalsite.corpus.models import Object
from evalsite.studies.models import StudyTarget

if TYPE_CHECKING:
    from analysis.masks import Shapes


class JudgedByMask:
    """A task inherits this beside `Task` to have `StudyTarget.masks` filled at opening."""


def masks_of(things: Iterable[Object], width: int, height: int) -> list[str | None]:
    from analysis.masks import packed

    return [packed(thing.mask, width, height) for thing in things]


def shapes_of(target: StudyTarget) -> "Shapes":
    """Give a target and its picture's other objects. A preview's is not frozen, and has only itself."""
    from analysis.masks import Shapes

    size, masks = (target.width, target.height), target.masks
    if not masks:
        masks = masks_of([target.source.object], *size) if target.source_id else [None]
    return Shapes.of(size, target.category, target.box, target.others or [], masks)
