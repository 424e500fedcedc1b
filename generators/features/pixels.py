"""Colour without a network: a coarse grid of the crop, and which rivals have much the same colour."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from generators.examples import Example
from generators.features import geometry
from generators.features.extraction import Workplace, extract
from generators.features.store import Store, key_of

SIDE = 3
SIMILAR_COLOUR = 0.25
"""A distance in RGB, each channel running from 0 to 1."""


def describe_all(examples: Sequence[Example], place: Workplace) -> NDArray[np.float32]:
    store = Store(place.cache / "pixels-1", (3 + 3 * SIDE**2,))
    wanted = ((each, box) for each in examples for box in (each.target.box, *geometry.rivals(each)))
    extract(wanted, [store], lambda crops: [np.stack([_look(each) for each in crops])], place)
    return np.stack([np.array(_describe(example, store), np.float32) for example in examples])


def _look(crop: Image.Image) -> NDArray[np.floating]:
    """The median colour of the middle, which is seldom background, then the grid."""
    middle = np.asarray(crop.resize((12, 12), Image.Resampling.BOX))[4:9, 4:8]
    grid = np.asarray(crop.resize((SIDE, SIDE), Image.Resampling.BOX))
    return np.asarray(np.concatenate([np.median(middle, axis=(0, 1)), grid.ravel()]) / 255)


def _describe(example: Example, store: Store) -> list[float]:
    target, rivals = example.target.box, geometry.rivals(example)
    own, *theirs = store.read([key_of(example, box) for box in (target, *rivals)]).tolist()
    alike = [
        box for box, row in zip(rivals, theirs, strict=True) if math.dist(row[:3], own[:3]) < SIMILAR_COLOUR
    ]
    twins = [box for box in alike if geometry.alike_in_size(box, target)]
    cues = geometry.standing(example, alike) + geometry.standing(example, twins)
    return [*geometry.describe(example, rivals), *cues, *own]
