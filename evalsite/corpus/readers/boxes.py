"""The ways to write a box as four numbers, and which of them a file seems to use."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from evalsite.corpus.records import (
    BOX_CONVENTIONS,
    LAYOUTS,
    UNROTATED,
    Box,
    DatasetRecords,
    ObjectRecord,
    PictureRecord,
)

Numbers = tuple[float, float, float, float]
SCALES = {"normalised": 1, "percent": 100, "1000": 1000}
"""What a picture's whole side counts as, by the word in a convention's name."""
DOUBTFUL_ODDS = 20


class Frame(NamedTuple):
    """A picture's stored size, and the EXIF orientation that makes it upright."""

    width: int
    height: int
    orientation: int = 1

    @property
    def upright(self) -> tuple[int, int]:
        return (self.height, self.width) if self.orientation > 4 else (self.width, self.height)


def box_in(numbers: Numbers, convention: str, frame: Frame, *, cut: bool = False) -> Box | None:
    """In the upright picture, or None if it is no box there. An edge just outside is moved in.

    With `cut`, so is an edge however far outside.
    """
    layout, *marks = convention.split("-")
    width, height = (frame.width, frame.height) if "unrotated" in marks else frame.upright
    if "normalised" not in marks and max(numbers) <= 1:
        return None
    if layout == "yxyx":
        layout, numbers = "xyxy", (numbers[1], numbers[0], numbers[3], numbers[2])
    scale = (width / side, height / side) if (side := _side_of(convention)) else (1, 1)
    across = _span(numbers[0] * scale[0], numbers[2] * scale[0], layout, "inclusive" in marks, width, cut)
    down = _span(numbers[1] * scale[1], numbers[3] * scale[1], layout, "inclusive" in marks, height, cut)
    if across is None or down is None:
        return None
    if "unrotated" in marks:
        if frame.orientation in (2, 3, 7, 8):
            across = width - across[1], width - across[0]
        if frame.orientation in (3, 4, 6, 7):
            down = height - down[1], height - down[0]
        if frame.orientation > 4:
            across, down = down, across
    # Rounding makes every convention give the same numbers for the same box.
    x, y, w, h = (
        round(float(each), 4) + 0.0 for each in (across[0], down[0], across[1] - across[0], down[1] - down[0])
    )
    return x, y, w, h


def _side_of(convention: str) -> int:
    """Give what a picture's whole side counts as in this convention, or 0 if it is in pixels."""
    return next((SCALES[mark] for mark in convention.split("-") if mark in SCALES), 0)


def likely_scale(
    boxes: Sequence[tuple[Numbers, Frame]], layout: str, expected: str | None = None
) -> str | None:
    """Name the scale, if any, that explains these boxes far better than pixels do.

    A scale that is `expected` for another reason only has to fit them.
    """
    for scale, side in SCALES.items():
        fits = all(box_in(numbers, f"{layout}-{scale}", frame) for numbers, frame in boxes)
        if fits and (scale == expected or _log_odds(boxes, side) > math.log(DOUBTFUL_ODDS)):
            return scale
    return None


def _log_odds(boxes: Sequence[tuple[Numbers, Frame]], side: int) -> float:
    """Weigh a scale against pixels, for boxes that fit both and could be anywhere in their pictures."""
    return sum(math.log(frame.width * frame.height / side**2) for _, frame in boxes)


def _span(
    first: float, second: float, layout: str, inclusive: bool, side: int, cut: bool
) -> tuple[float, float] | None:
    start = first - second / 2 if layout == "cxcywh" else first
    end = second + inclusive if layout == "xyxy" else start + second
    # Drawing tools let the pointer slip a little past the edge.
    slack = math.inf if cut else max(1, side / 200)
    if not (start >= -slack and end <= side + slack):
        return None
    start, end = max(start, 0), min(end, side)
    return (start, end) if end - start > 0.999 else None


def likely_conventions(boxes: Sequence[tuple[Numbers, Frame]], tried: str) -> list[str]:
    """The others under which every box is in its picture, without those that only add a needless twist."""
    fitting = [
        name
        for name in BOX_CONVENTIONS
        if name != tried and all(box_in(numbers, name, frame) for numbers, frame in boxes)
    ]
    # What fits one scale fits every larger one, and most boxes in pixels fit 0-1000 too.
    sides = set(map(_side_of, fitting))
    least = min(sides - {0}, default=0)
    shown = {0} if least and 0 in sides and _log_odds(boxes, least) <= 0 else {0, least}
    fitting = [name for name in fitting if _side_of(name) in shown]
    if tried + UNROTATED in fitting:
        return [tried + UNROTATED, *(name for name in _plainest(fitting) if name in LAYOUTS)]
    return _plainest(fitting)


def _plainest(names: list[str]) -> list[str]:
    return [
        name
        for name in names
        if not any(twist in name and name.replace(twist, "") in names for twist in (UNROTATED, "-inclusive"))
    ]


def coco_hint(pictures: Iterable[PictureRecord], objects: Iterable[ObjectRecord]) -> str:
    """To end a message about a COCO-style file, whose boxes can only be xywh in the stored pixels."""
    frames = {each.id: Frame(each.width, each.height) for each in pictures}
    # COCO has specks of under a pixel, which fit no convention and so say nothing.
    boxes = [
        (each.box, frames[each.picture_id])
        for each in objects
        if min(each.box[2:]) >= 1 or max(each.box) <= 1
    ]
    if all(box_in(numbers, "xywh", frame) for numbers, frame in boxes):
        return ""
    likely = [LAYOUTS[name] for name in likely_conventions(boxes, "xywh") if name in LAYOUTS]
    if all(box_in(numbers, "xywh", frame._replace(orientation=6)) for numbers, frame in boxes):
        likely.insert(0, "drawn on the rotated picture, not in the unrotated frame of its stored pixels")
    return f". The boxes all fit if they are {'; or '.join(likely)}" if likely else ""


def doubts_about(records: DatasetRecords) -> list[str]:
    """Boxes in another convention can each lie mostly inside, so that no single row is at fault."""
    frames = {each.id: Frame(each.width, each.height) for each in records.pictures}
    sample = records.objects[:: 1 + len(records.objects) // 2000]
    misfits = sum(box_in(each.box, "xywh", frames[each.picture_id]) is None for each in sample)
    if 20 * misfits <= len(sample):
        scale = likely_scale([(each.box, frames[each.picture_id]) for each in sample], "xywh")
        cause = "Every box lies in the top-left corner of its picture. This format's boxes are in pixels"
        return [f"{cause}, but these may be {LAYOUTS[f'xywh-{scale}']}."] if scale else []
    return [
        f"About {misfits / len(sample):.0%} of the boxes reach outside their pictures or are at most a "
        f"pixel. They were read as {LAYOUTS['xywh']}{coco_hint(records.pictures, sample)}."
    ]
