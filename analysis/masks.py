"""The pixels of an object: its COCO mask, or its box where it has no usable mask."""

import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from contourpy import contour_generator
from numpy.typing import NDArray
from pycocotools import mask as coco

Pixels = NDArray[np.bool_]


def pixels_of(mask: Any, box: Sequence[float], width: int, height: int) -> Pixels:
    """Give an array that is true on the object, indexed `[y, x]`."""
    drawn = _drawn(mask, width, height)
    if drawn is None:
        x, y, w, h = box
        drawn = np.zeros((height, width), bool)
        rows, columns = (slice(max(0, math.floor(a)), max(0, math.ceil(a + n))) for a, n in ((y, h), (x, w)))
        drawn[rows, columns] = True
    return drawn


def covers(mask: Any, box: Sequence[float], width: int, height: int, point: Sequence[float]) -> bool:
    x, y = point
    if not (0 <= x <= width and 0 <= y <= height):
        return False
    return bool(pixels_of(mask, box, width, height)[min(int(y), height - 1), min(int(x), width - 1)])


def outline_of(mask: Any, box: Sequence[float], width: int, height: int) -> list[list[float]]:
    """Give polygons as `[x, y, x, y, ...]` around the pixels that `covers` accepts."""
    if (drawn := _drawn(mask, width, height)) is None:
        x, y, w, h = box
        return [[x, y, x + w, y, x + w, y + h, x, y + h]]
    if polygons := _polygons(mask, width, height):
        return polygons
    # The padding closes outlines at the picture's edge, and moves pixel centres by one.
    lines: Any = contour_generator(z=np.pad(drawn, 1), line_type="Separate").lines(0.5)
    return [(line - 0.5).ravel().tolist() for line in lines]


def packed(mask: Any, width: int, height: int) -> str | None:
    """Give the pixels of a usable mask as COCO's compressed run lengths, which are small to keep."""
    if isinstance(mask, list) and all(isinstance(part, list) for part in mask):
        # Polygons need no array of pixels, which would take far longer.
        polygons = _polygons(mask, width, height)
        runs = coco.merge(coco.frPyObjects(polygons, height, width)) if polygons else None
    else:
        drawn = _drawn(mask, width, height)
        runs = None if drawn is None else coco.encode(np.asfortranarray(drawn, dtype=np.uint8))
    return bytes(runs["counts"]).decode() if runs and coco.area(runs) else None


class Shapes(NamedTuple):
    """The objects of one picture, with the target first. One whose `packed` mask is None is its box."""

    size: tuple[int, int]
    categories: Sequence[str]
    boxes: Sequence[Sequence[float]]
    masks: Sequence[str | None]

    @classmethod
    def of(
        cls,
        size: tuple[int, int],
        category: str,
        box: Sequence[float],
        others: Sequence[Mapping[str, Any]],
        masks: Sequence[str | None],
    ) -> "Shapes":
        """Put a target before the `others`, each of which has a category and a box."""
        categories = [category, *(each["category"] for each in others)]
        return cls(size, categories, [box, *(each["box"] for each in others)], masks)

    def under(self, point: Sequence[float]) -> list[int]:
        """List the places of the objects that cover a point of the picture, the smallest first."""
        (width, height), (x, y) = self.size, point
        # COCO counts pixels column by column.
        before = min(int(x), width - 1) * height + min(int(y), height - 1)
        pixel = coco.frPyObjects(self._runs([before, 1, width * height - before - 1]), height, width)
        areas = {}
        for place, ((left, top, w, h), mask) in enumerate(zip(self.boxes, self.masks, strict=True)):
            if mask is None and left <= x <= left + w and top <= y <= top + h:
                areas[place] = w * h
            elif mask is not None and coco.iou([pixel], [self._runs(mask)], [0])[0, 0] > 0:
                areas[place] = float(coco.area(self._runs(mask)))
        return sorted(areas, key=areas.__getitem__)

    def chosen(self, point: Sequence[float]) -> int | None:
        """Say which object a click means: the target if that is under it, and else the smallest that is."""
        under = self.under(point)
        return 0 if 0 in under else next(iter(under), None)

    def _runs(self, counts: str | list[int]) -> Any:
        return {"size": [self.size[1], self.size[0]], "counts": counts}


def _drawn(mask: Any, width: int, height: int) -> Pixels | None:
    parts = mask if isinstance(mask, list) else [mask]
    runs = [_runs(part, width, height) for part in parts if isinstance(part, dict)]
    if polygons := _polygons(mask, width, height):
        runs += coco.frPyObjects(polygons, height, width)
    if not runs or None in runs:
        return None
    try:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            drawn: Pixels = coco.decode(runs).view(bool).any(axis=2)
    except ValueError:
        return None
    return drawn if drawn.any() else None


def _polygons(mask: Any, width: int, height: int) -> list[list[float]]:
    """Keep the sound polygons: pycocotools takes four numbers for a box, and walks an edge of any length."""
    reach = 2 * max(width, height)
    parts = [part for part in mask if isinstance(part, list)] if isinstance(mask, list) else []
    return [part for part in parts if len(part) >= 6 and len(part) % 2 == 0 and max(map(abs, part)) <= reach]


def _runs(part: dict[str, Any], width: int, height: int) -> Any:
    counts = part["counts"]
    if list(part["size"]) != [height, width]:
        return None
    if isinstance(counts, str):
        return part
    whole = sum(counts) == width * height and min(counts) >= 0
    return coco.frPyObjects(part, height, width) if whole else None
