"""A picture's colours as workers see them. Whatever looks at pixels starts here, so that all see the same."""

import numpy as np
from PIL import Image

from generators.errors import GeneratorError
from generators.examples import Example, OpenPicture


def read_pixels(example: Example, open_picture: OpenPicture) -> Image.Image:
    """Read an example's picture at the size that it is stored in."""
    try:
        with open_picture(example.picture) as file, Image.open(file) as stored:
            return on_white(stored)
    except (OSError, Image.DecompressionBombError) as error:
        raise GeneratorError(f"The picture of target {example.id} cannot be read: {error}") from None


def on_white(picture: Image.Image) -> Image.Image:
    """A new 8-bit RGB picture with no metadata, white where it was transparent, and never turned."""
    if picture.mode.startswith("I"):
        picture = _eight_bit(picture)
    flat = Image.new("RGB", picture.size, "white")
    if picture.has_transparency_data:
        layer = picture.convert("RGBA")
        flat.paste(layer, mask=layer)
    else:
        flat.paste(picture if picture.mode == "RGB" else picture.convert("RGB"))
    return flat


def _eight_bit(grey: Image.Image) -> Image.Image:
    """Pillow's own conversion clips 16-bit grey at 255, which leaves nearly all of it white."""
    deep = np.asarray(grey)
    levels = (deep >> 8).astype(np.uint8)
    if "transparency" in grey.info:
        levels[deep == grey.info["transparency"]] = 255
    return Image.fromarray(levels)
