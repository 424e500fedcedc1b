"""What a study showed. It is frozen at opening, and so can be read while workers work."""

from typing import Any, NamedTuple

from pydantic_core import from_json

from evalsite.reports.frames import as_text
from evalsite.studies.models import Stimulus, Study


class ShownTarget(NamedTuple):
    source_id: int
    split: str
    ref_id: str
    image_id: str
    category: str
    width: int
    height: int
    box: list[float]
    others: list[dict[str, Any]]


class Shown(NamedTuple):
    """A `Stimulus` with its target, at a small part of the model's time and memory."""

    pk: int
    target: ShownTarget
    texts: list[str]
    systems: list[str]


def shown_in(study: Study) -> list[Shown]:
    """List the stimuli that are judged, in the order of the draw."""
    about = (
        "id",
        "source",
        "split",
        "source__source_id",
        "picture__source_id",
        "category",
        "width",
        "height",
    )
    rows = study.targets.values_list(*about, as_text("box"), as_text("others"))
    targets = {
        key: ShownTarget._make([*plain, from_json(box), from_json(others)])
        for key, *plain, box, others in rows.iterator()
    }
    judged = Stimulus.objects.filter(target__study=study, role=Stimulus.Role.JUDGED).order_by("id")
    stimuli = judged.values_list("id", "target", as_text("texts"), as_text("systems"))
    return [
        Shown(key, targets[target], from_json(texts), from_json(systems))
        for key, target, texts, systems in stimuli.iterator()
    ]
