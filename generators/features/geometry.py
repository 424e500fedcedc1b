"""A target's place, and how it stands to others of its type, after Yu, Poirson, Yang, Berg and Berg (2016),
"Modeling context in referring expressions"."""

import math
from collections.abc import Sequence

from generators.examples import Box, Example

NEIGHBOURS = 5
SIMILAR_AREA = 1.6
"""Boxes whose areas differ by less than this factor are alike in size."""


def rivals(example: Example) -> list[Box]:
    """The boxes of the other objects of the target's type, nearest first."""
    here = _centre(example.target.box)
    boxes = [other.box for other in example.others if other.category == example.target.category]
    return sorted(boxes, key=lambda box: (math.dist(_centre(box), here), box))


def location(box: Box, example: Example) -> list[float]:
    """The corners and the area, as shares of the picture."""
    x, y, w, h = box
    width, height = max(example.width, 1), max(example.height, 1)
    return [x / width, y / height, (x + w) / width, (y + h) / height, w * h / (width * height)]


def offset(box: Box, target: Box) -> list[float]:
    """The corners' shifts in units of the target's size, and the ratio of areas.

    All are on a logarithmic scale, since one tiny target would otherwise set the scale for the rest.
    """
    (x, y, w, h), (tx, ty, tw, th) = box, target
    across, down = max(tw, 1), max(th, 1)
    shifts = ((x - tx) / across, (y - ty) / down, (x + w - tx - tw) / across, (y + h - ty - th) / down)
    return [*map(math.asinh, shifts), math.log(_area(box) / _area(target))]


def alike_in_size(box: Box, target: Box) -> bool:
    return 1 / SIMILAR_AREA < _area(box) / _area(target) < SIMILAR_AREA


def standing(example: Example, boxes: Sequence[Box]) -> list[float]:
    """Whether any of these is there at all, left, right, above, below, larger, or in the target's half."""
    target = example.target.box
    (x, y), area, middle = _centre(target), _area(target), example.width / 2
    centres = [_centre(box) for box in boxes]
    return [
        bool(boxes),
        any(cx < x for cx, _ in centres),
        any(cx > x for cx, _ in centres),
        any(cy < y for _, cy in centres),
        any(cy > y for _, cy in centres),
        any(_area(box) > area for box in boxes),
        any((cx < middle) == (x < middle) for cx, _ in centres),
    ]


def describe(example: Example, boxes: Sequence[Box]) -> list[float]:
    """The location, each of the five nearest rivals' presence and offset, and the standing among rivals."""
    target = example.target.box
    values = location(target, example)
    for box in boxes[:NEIGHBOURS]:
        values += [1, *offset(box, target)]
    values += [0] * 6 * max(NEIGHBOURS - len(boxes), 0)
    alike = [box for box in boxes if alike_in_size(box, target)]
    return values + standing(example, boxes) + standing(example, alike)


OFFSETS = slice(5, 5 + 6 * NEIGHBOURS)
"""Where `describe` puts the rivals."""


def _centre(box: Box) -> tuple[float, float]:
    return box[0] + box[2] / 2, box[1] + box[3] / 2


def _area(box: Box) -> float:
    return max(box[2] * box[3], 1)
