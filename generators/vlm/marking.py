"""Showing a model which object is meant: by a box drawn on the picture, or by cropping to it."""

import math

from PIL import Image, ImageDraw

from generators.examples import Box, Example, OpenPicture
from generators.rgb import read_pixels

MARKS = ("box", "crop")
LONGEST_SIDE = 1024
SHORTEST_CROP = 32
"""Some models refuse a picture that is smaller than one of their patches."""
RED = (255, 0, 0)
VERSION = 1
"""Raise it whenever the same target would look different, since replies are cached by `picture_key`."""


def picture_key(example: Example, mark: str) -> list[object]:
    """Give all that decides the pixels of `marked`, without reading the picture."""
    return [VERSION, example.picture, example.width, example.height, list(example.target.box), mark]


def marked(example: Example, mark: str, open_picture: OpenPicture) -> Image.Image:
    """Give the picture that a model is shown, as RGB with no metadata."""
    picture = read_scene(example, open_picture)
    if mark == "crop":
        part = picture.crop(edges(example.target.box, example, picture))
        return _scaled(part, min(max(1, SHORTEST_CROP / min(part.size)), LONGEST_SIDE / max(part.size)))
    picture = shrunk(picture)
    left, top, right, bottom = edges(example.target.box, example, picture)
    line = max(2, round(max(picture.size) / 160))
    # The line lies outside the box, so as to hide none of a small object, unless the picture ends there.
    corners = max(left - line, 0), max(top - line, 0)
    far = min(right + line, picture.width) - 1, min(bottom + line, picture.height) - 1
    ImageDraw.Draw(picture).rectangle((*corners, *far), outline=RED, width=line)
    return picture


def read_scene(example: Example, open_picture: OpenPicture) -> Image.Image:
    """Read the pixels as stored, which is how boxes refer to them, and in the annotation's proportions."""
    picture = read_pixels(example, open_picture)
    return picture.resize((picture.width, max(1, round(picture.width * example.height / example.width))))


def shrunk(picture: Image.Image) -> Image.Image:
    return _scaled(picture, min(1, LONGEST_SIDE / max(picture.size)))


def edges(box: Box, example: Example, picture: Image.Image) -> tuple[int, int, int, int]:
    """Give an annotated box's left, top, right and bottom in a picture of any size: a pixel at least."""
    left, right = _span(box[0], box[2], example.width, picture.width)
    top, bottom = _span(box[1], box[3], example.height, picture.height)
    return left, top, right, bottom


def _span(start: float, length: float, annotated: int, pixels: int) -> tuple[int, int]:
    first = min(max(math.floor(start * pixels / annotated), 0), pixels - 1)
    return first, min(max(math.ceil((start + length) * pixels / annotated), first + 1), pixels)


def _scaled(picture: Image.Image, scale: float) -> Image.Image:
    width, height = (max(1, round(side * scale)) for side in picture.size)
    return picture.resize((width, height), Image.Resampling.LANCZOS)
