import json

import numpy as np
import pytest
from matplotlib.path import Path

from analysis.masks import covers, outline_of, pixels_of

BOX = [2, 1, 4, 2]
# Column by column in a picture 8 wide and 4 high: x = 3 and 4, y = 1 and 2.
RUNS = {"size": [4, 8], "counts": [13, 2, 2, 2, 13]}


def test_a_click_in_the_box_but_off_the_mask_misses():
    triangle = [[0, 0, 100, 0, 0, 100]]
    points = [(20, 20), (80, 80), (-1, 5), (200, 200)]
    assert [covers(triangle, [0, 0, 100, 100], 200, 200, p) for p in points] == [True, False, False, False]


@pytest.mark.parametrize("mask", [RUNS, [RUNS], {"size": [4, 8], "counts": "=220;"}])
def test_run_lengths_give_their_pixels_and_an_outline_around_them(mask):
    assert np.argwhere(pixels_of(mask, BOX, 8, 4)).tolist() == [[1, 3], [1, 4], [2, 3], [2, 4]]
    [line] = outline_of(mask, BOX, 8, 4)
    assert (min(line[::2]), max(line[::2]), min(line[1::2]), max(line[1::2])) == (3, 5, 1, 3)


@pytest.mark.parametrize(
    "mask",
    [
        None,
        [[1, 1, 2, 2]],
        [[0, 0, 1e12, 0, 5, 5]],
        RUNS | {"size": [9, 9]},
        RUNS | {"counts": [1, 99]},
        RUNS | {"counts": "oooo1"},
    ],
)
def test_the_box_stands_in_for_a_missing_or_broken_mask(mask):
    assert np.argwhere(pixels_of(mask, BOX, 8, 4)).tolist() == [[y, x] for y in (1, 2) for x in (2, 3, 4, 5)]
    assert outline_of(mask, BOX, 8, 4) == [[2, 1, 6, 1, 6, 3, 2, 3]]


@pytest.mark.realdata
def test_real_masks_agree_with_a_point_in_polygon_test(data):
    instances = json.loads((data / "refcoco-real" / "refcoco" / "instances.json").read_bytes())
    sizes = {image["id"]: (image["width"], image["height"]) for image in instances["images"]}
    dice, agreed = np.random.default_rng(1), []
    for each in [
        a for a in instances["annotations"] if a["segmentation"] and a["area"] > 5000 and not a["iscrowd"]
    ][:100]:
        x, y, width, height = each["bbox"]
        for point in dice.uniform((x, y), (x + width, y + height), (5, 2)):
            inside = any(
                Path(np.reshape(part, (-1, 2))).contains_point(point) for part in each["segmentation"]
            )
            agreed.append(
                inside == covers(each["segmentation"], each["bbox"], *sizes[each["image_id"]], point)
            )
    # They can differ only within a pixel of the edge.
    assert np.mean(agreed) > 0.98
