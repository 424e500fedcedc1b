"""Reading pictures and cutting objects out of them."""

import math

from PIL import Image

from generators.errors import GeneratorError
from generators.examples import Example, OpenPicture
from generators.features.geometry import Box
from generators.rgb import on_white

MEAN_PIXEL = (124, 116, 104)
"""ImageNet's."""


def read_picture(example: Example, open_picture: OpenPicture) -> Image.Image:
    """In the frame that the boxes were drawn in: as stored, whatever EXIF says of rotation."""
    try:
        with open_picture(example.picture) as file, Image.open(file) as stored:
            picture = on_white(stored)
    except (OSError, Image.DecompressionBombError) as error:
        raise GeneratorError(f"The picture of target {example.id} cannot be read: {error}") from None
    size = (example.width, example.height)
    return picture if picture.size == size else picture.resize(size)


def crop(picture: Image.Image, box: Box) -> Image.Image:
    """The part of the box that is in the picture, and at least a pixel."""
    x, y, width, height = box
    left, top = min(max(math.floor(x), 0), picture.width - 1), min(max(math.floor(y), 0), picture.height - 1)
    right = min(max(math.ceil(x + width), left + 1), picture.width)
    bottom = min(max(math.ceil(y + height), top + 1), picture.height)
    return picture.crop((left, top, right, bottom))


def padded(picture: Image.Image, side: int) -> Image.Image:
    """Scaled to fit a square with its aspect kept, in the middle of the mean pixel."""
    scale = side / max(picture.size)
    width, height = (max(round(length * scale), 1) for length in picture.size)
    square = Image.new("RGB", (side, side), MEAN_PIXEL)
    scaled = picture.resize((width, height), Image.Resampling.BILINEAR)
    square.paste(scaled, ((side - width) // 2, (side - height) // 2))
    return square
