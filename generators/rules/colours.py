"""Naming the colour of the pixels under a mask."""

from collections.abc import Mapping
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from analysis.masks import pixels_of
from generators.examples import Thing
from generators.rgb import on_white

VOTES = {
    "black": 1.0,
    "gray": 0.4,
    "white": 1.3,
    "brown": 0.6,
    "pink": 1.5,
    "red": 2.5,
    "orange": 1.2,
    "yellow": 2.0,
    "green": 2.0,
    "blue": 2.0,
    "purple": 2.0,
}
"""What a pixel counts for. Shade, skin and wood are everywhere, and people name the vivid part."""
MOST_PIXELS = 2000


def name_colour(hsv: NDArray[np.uint8]) -> str:
    """The basic colour term with most votes among rows of Pillow's hue, saturation and value."""
    hue, saturation, value = hsv[:, 0] * (360 / 255), hsv[:, 1] / 255, hsv[:, 2] / 255
    dull = (saturation < 0.22) | (saturation * value < 0.11)
    reddish = (hue < 12) | (hue >= 335)
    first_that_holds = {
        "black": dull & (value < 0.3),
        "gray": dull & (value < 0.62),
        "white": dull,
        "brown": ((hue >= 12) & (hue < 45) & ((value < 0.6) | (saturation < 0.55)))
        | ((hue < 12) & (saturation < 0.5)),
        "pink": (hue >= 300) & (value > 0.55) & ((saturation < 0.55) | (hue < 335)),
        "red": reddish,
        "orange": hue < 38,
        "yellow": hue < 66,
        "green": hue < 175,
        "blue": hue < 255,
        "purple": hue >= 255,
    }
    names = list(first_that_holds)
    counts = np.bincount(np.argmax(list(first_that_holds.values()), axis=0), minlength=len(names))
    return names[int(np.argmax(counts * [VOTES[name] for name in names]))]


def colours_in(file: IO[bytes], width: int, height: int, masks: Mapping[Thing, Any]) -> dict[Thing, str]:
    """Each thing's colour, under its mask or else its box. A thing outside the picture has none."""
    with Image.open(file) as picture:
        rgb = np.asarray(on_white(picture).resize((width, height)))
    found = {}
    for thing, mask in masks.items():
        # pycocotools lays masks out by column, and reading them so is many times faster.
        inside = np.flatnonzero(pixels_of(mask, thing.box, width, height).T)
        if len(inside):
            x, y = np.divmod(inside[:: 1 + len(inside) // MOST_PIXELS], height)
            found[thing] = name_colour(np.asarray(Image.fromarray(rgb[y, x][None]).convert("HSV"))[0])
    return found
