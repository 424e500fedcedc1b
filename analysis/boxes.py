"""Overlap of boxes, each `[x, y, width, height]`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from analysis.masks import Shapes

DECIMALS = 12
"""An IoU is rounded, so that floating-point noise cannot move an exact 0.5 or 1 across a threshold."""


def iou(a: Sequence[float], b: Sequence[float]) -> float:
    """Give intersection over union, on continuous coordinates (UNC's notebook counts inclusive pixels)."""
    width = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0])
    if width <= 0 or (height := min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1])) <= 0:
        return 0.0
    shared = width * height
    return round(shared / (a[2] * a[3] + b[2] * b[3] - shared), DECIMALS)


def ious(a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.float64]:
    """Give the `iou` of each row of `a` with that of `b`. It is 0 where a box is NaN."""
    sides = np.minimum(a[:, :2] + a[:, 2:], b[:, :2] + b[:, 2:]) - np.maximum(a[:, :2], b[:, :2])
    shared = sides[:, 0] * sides[:, 1]
    union = a[:, 2] * a[:, 3] + b[:, 2] * b[:, 3] - shared
    overlap = (sides[:, 0] > 0) & (sides[:, 1] > 0)
    return np.asarray(np.divide(shared, union, out=np.zeros(len(a)), where=overlap).round(DECIMALS))


class Scenes:
    """The boxes of many targets, each with those of the other objects in its picture."""

    def __init__(self, scenes: Sequence[Sequence[Sequence[float]]], shapes: Sequence["Shapes"] = ()) -> None:
        """Pack the scenes, each of which is its target's box and then the others'."""
        self.shapes = shapes
        """The same scenes with their masks, if the task judges by those."""
        self._sizes = np.array([len(scene) for scene in scenes], dtype=int)
        self._starts = self._sizes.cumsum() - self._sizes
        self._boxes = np.array([box for scene in scenes for box in scene], dtype=float).reshape(-1, 4)

    def overlaps(
        self, scenes: NDArray[np.intp], drawn: NDArray[np.float64]
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Give each drawn box's IoU with the target of its scene, and its highest with another object."""
        starts, sizes, best = self._starts[scenes], self._sizes[scenes], np.zeros(len(drawn))
        for place in range(1, sizes.max(initial=0)):
            has = np.flatnonzero(sizes > place)
            best[has] = np.maximum(best[has], ious(drawn[has], self._boxes[starts[has] + place]))
        return ious(drawn, self._boxes[starts]), best
