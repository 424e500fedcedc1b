"""Judging a point by packed masks, against pycocotools' own pixels."""

import random

import numpy as np
import pytest
from pycocotools import mask as coco

from analysis.masks import Shapes, packed

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")
WIDTH, HEIGHT = 23, 17
BOX = [2, 3, 5, 4]


def alone(mask):
    return Shapes((WIDTH, HEIGHT), ["cat"], [BOX], [packed(mask, WIDTH, HEIGHT)])


@pytest.mark.parametrize("seed", range(12))
def test_every_pixel_is_judged_as_pycocotools_draws_it_however_the_mask_is_written(seed):
    draw = random.Random(seed)
    polygons = [[draw.uniform(-2, 25) for _ in range(10)] for _ in range(1 + seed % 2)]
    pixels = coco.decode(coco.frPyObjects(polygons, HEIGHT, WIDTH)).any(axis=2)
    changes = np.flatnonzero(np.diff(pixels.ravel("F"), prepend=False))
    counts = np.diff([0, *changes, pixels.size]).tolist()
    text = coco.encode(np.asfortranarray(pixels, dtype=np.uint8))["counts"].decode()
    runs = [{"size": [HEIGHT, WIDTH], "counts": each} for each in (counts, text)]
    shapes = alone([polygons, runs[0], runs[1], [runs[1]]][seed % 4])
    found = [[shapes.under([x + 0.9, y + 0.1]) == [0] for x in range(WIDTH)] for y in range(HEIGHT)]
    assert found == pixels.tolist()
    assert bool(shapes.under([WIDTH, HEIGHT])) == pixels[-1, -1]


@pytest.mark.parametrize(
    "mask",
    [None, [], [[1, 1, 9, 9]], [[1, 1, 1, 1, 1, 1]], {"size": [2, 2], "counts": [1, 3]}],
)
def test_an_object_without_a_usable_mask_is_its_box(mask):
    points = [[2, 3], [7, 7], [1.9, 3], [7, 7.1]]
    assert [alone(mask).chosen(each) for each in points] == [0, 0, None, None]


def test_the_target_wins_wherever_it_is_and_else_the_smallest_object():
    boxes = [[0, 0, 10, 10], [0, 0, 20, 15], [8, 8, 4, 4]]
    shapes = Shapes((WIDTH, HEIGHT), ["table", "rug", "cup"], boxes, [None] * 3)
    assert shapes.under([9, 9]) == [2, 0, 1]
    assert [shapes.chosen(each) for each in ([9, 9], [11, 11], [15, 5], [22, 16])] == [0, 2, 1, None]
