"""Reducing a picture to a JPEG that fills a screen and loads quickly."""

from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from struct import error as StructError

from PIL import Image

from evalsite.corpus.images.decode import extension_of, opened
from evalsite.corpus.images.metadata import jpeg
from generators.rgb import on_white

MOST_BYTES = 480_000
SIDES = (1000, 1400, 2000, 2800, 4000)
"""The longer sides that a reduced copy can have. Cameras' 4,000 and 8,000 decode straight to them."""
USUAL_SIDE = 2000
QUALITIES, LOWEST_QUALITY = (85, 75, 65), 50
FINDABLE = 16
"""The pixels across that a target keeps, even if the copy then has more than `MOST_BYTES`."""


def least_side(side: int, smallest: float) -> int:
    """Returns how far a picture's longer side may be reduced, given its smallest target's size."""
    enough = (each for each in SIDES if smallest * each >= FINDABLE * side)
    return min(side, next(enough, SIDES[-1]))


def screen_sized(content: bytes, least: int) -> bytes:
    """Returns the best copy within `MOST_BYTES`, or else the smallest with a longer side of `least`.

    It has the annotated pixels alone: metadata could name the source, or make a browser turn the picture.
    """
    with opened(content) as image:
        for copy in _copies(image, content, least):
            if len(copy) <= MOST_BYTES:
                break
    return copy


def _copies(image: Image.Image, content: bytes, least: int) -> Iterator[bytes]:
    """Yields ever smaller copies."""
    size, largest = image.size, min(max(image.size), max(USUAL_SIDE, least))
    # A JPEG can be decoded at a half, a quarter or an eighth of its size, in that much less memory.
    _, box = image.draft(None, _scaled(size, largest)) or (None, None)
    pixels = on_white(image)
    if largest == max(size):
        yield min([*_as_it_is(image, content), _encoded(pixels, 92, "4:4:4")], key=len)
    for side in sorted({largest, *(each for each in SIDES if least <= each < largest)}, reverse=True):
        reduced = pixels.resize(_scaled(size, side), Image.Resampling.LANCZOS, box, reducing_gap=3)
        yield from (_encoded(reduced, quality, "4:2:0") for quality in QUALITIES)
    yield _encoded(reduced, LOWEST_QUALITY, "4:2:0")


def _as_it_is(image: Image.Image, content: bytes) -> Iterator[bytes]:
    """Yields the file's own compressed pixels, if every browser draws them as we do."""
    if extension_of(image) == "jpg" and image.mode in ("RGB", "L"):
        with suppress(ValueError, StructError):
            if jpeg.suits_browsers(content):
                yield jpeg.stripped(content, with_profile=False)


def _scaled(size: tuple[int, int], side: int) -> tuple[int, int]:
    width, height = (max(1, round(each * side / max(size))) for each in size)
    return width, height


def _encoded(pixels: Image.Image, quality: int, subsampling: str) -> bytes:
    pixels.save(encoded := BytesIO(), "JPEG", quality=quality, subsampling=subsampling)
    return encoded.getvalue()
