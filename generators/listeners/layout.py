"""Describes every object of a picture by its category, its box and its standing among the others.

Nothing here knows which object is meant: objects are sorted, and each is described in the same way.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from generators.examples import Example, Thing

MOST_CATEGORIES = 200
PROMINENT = 0.02
"""The share of the picture above which an object is likely to be counted in "second from the left"."""
PEER = 0.4
"""The share of an object's area above which another of its category is its peer."""
PAIRS_AT_ONCE = 200_000

Array = NDArray[np.float32]


class Scene(NamedTuple):
    width: int
    height: int
    things: tuple[Thing, ...]

    @classmethod
    def of(cls, example: Example) -> Self:
        return cls(example.width, example.height, tuple(sorted([example.target, *example.others])))


def common_categories(scenes: Iterable[Scene]) -> list[str]:
    counts = Counter(thing.category for scene in scenes for thing in scene.things)
    return sorted(counts, key=lambda name: (-counts[name], name))[:MOST_CATEGORIES]


def describe(scenes: Sequence[Scene], categories: Sequence[str]) -> list[NDArray[np.float16]]:
    """Gives each scene a row for each object. Scenes with equally many objects are computed together."""
    by_size = defaultdict(list)
    rows: dict[int, NDArray[np.float16]] = {}
    for index, scene in enumerate(scenes):
        by_size[len(scene.things)].append(index)
    for size, indices in by_size.items():
        step = max(PAIRS_AT_ONCE // size**2, 1)
        for part in (indices[start : start + step] for start in range(0, len(indices), step)):
            described = _describe([scenes[index] for index in part], categories)
            rows.update(zip(part, described.astype(np.float16), strict=True))
    return [rows[index] for index in range(len(scenes))]


def _describe(scenes: list[Scene], categories: Sequence[str]) -> Array:
    sizes = np.array([[scene.width, scene.height] * 2 for scene in scenes], np.float32).clip(1)
    boxes = np.array([[thing.box for thing in scene.things] for scene in scenes], np.float32)
    x, y, w, h = np.moveaxis((boxes / sizes[:, None]).clip(0, 1), 2, 0)
    w, h = w.clip(1e-3), h.clip(1e-3)
    names = np.array([[thing.category for thing in scene.things] for scene in scenes])
    others = ~np.eye(names.shape[1], dtype=bool)
    same, area = (names[:, :, None] == names[:, None]) & others, w * h
    prominent = area[:, None] > PROMINENT
    groups = same, same & prominent, same & (area[:, None] > PEER * area[:, :, None]), others & prominent
    keys = x + w / 2, y + h / 2, y, y + h, np.sqrt(area), -abs(x + w / 2 - 0.5)
    overlap = _shared(x, w) * _shared(y, h) * others
    covered, covering = overlap / area[:, :, None], overlap / area[:, None]
    columns = _place(x, y, w, h)
    columns += [(share * group).max(2) for share in (covered, covering) for group in (same, ~same)]
    columns += [column for group in groups for column in _standing(keys, group)]
    own = (names[:, :, None] == np.array(categories)).astype(np.float32)
    # What lies on an object helps to tell it apart, as in "man with the umbrella".
    holds = ((covering * ~same) @ own).clip(0, 1)
    return np.concatenate([np.stack(columns, 2, dtype=np.float32), 3 * own, 2 * holds], 2)


def _place(x: Array, y: Array, w: Array, h: Array) -> list[Array]:
    centred = 4 * (np.stack([x, y, x + w, y + h, x + w / 2, y + h / 2, w, h], dtype=np.float32) - 0.5)
    edges = [(gap < 0.01).astype(np.float32) for gap in (x, y, 1 - x - w, 1 - y - h)]
    return [*centred, *edges, abs(centred[4]), abs(centred[5]), np.log(w * h) / 2 + 2, np.log(w / h)]


def _shared(start: Array, length: Array) -> Array:
    """Gives the length that each pair of boxes has in common along one axis."""
    end = start + length
    common = np.minimum(end[:, :, None], end[:, None]) - np.maximum(start[:, :, None], start[:, None])
    return np.asarray(common.clip(0))


def _standing(keys: Sequence[Array], group: NDArray[np.bool_]) -> list[Array]:
    """Ranks each object among its group by each key, with its offsets. The first key is left to right."""
    count = group.sum(2)
    columns = [np.log1p(count), count == 0]
    for number, key in enumerate(keys):
        ahead = (key[:, None] - key[:, :, None]) * group
        before, after = (ahead < 0).sum(2), (ahead > 0).sum(2)
        columns += [side == rank for side in (before, after) for rank in range(1 if number else 3)]
        columns += [(before - after) / count.clip(1), 4 * ahead.max(2), 4 * ahead.min(2)]
    return columns
