"""Freezing objects' masks with a study, for the tasks that judge by them.

Few commands need pycocotools, so it is loaded on use.
"""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet

from evalsite.corpus.models import Object
from evalsite.studies.models import Stimulus, StudyTarget, Trial

if TYPE_CHECKING:
    from analysis.masks import Shapes


class JudgedByMask:
    """A task inherits this beside `Task` to have `StudyTarget.masks` filled at opening."""

    def resolved(self, shapes: "Shapes", answers: Mapping[str, Any]) -> Mapping[str, Any]:
        """Give a trial's answers as the task's `agreement` is to get them, since that sees no picture."""
        return answers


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


class ShapesOfStimuli(dict[int, "Shapes"]):
    """Shapes by a stimulus's primary key. Those of these trials are read at once, and any other on demand."""

    def __init__(self, trials: QuerySet[Trial]) -> None:
        stimuli = Stimulus.objects.filter(pk__in=trials.values("stimulus")).select_related("target")
        super().__init__((each.pk, shapes_of(each.target)) for each in stimuli.iterator())

    def __missing__(self, key: int) -> "Shapes":
        return shapes_of(StudyTarget.objects.get(stimuli=key))
