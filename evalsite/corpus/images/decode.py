"""Opening a picture that nobody has vouched for."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.template.defaultfilters import filesizeformat
from PIL import ExifTags, Image, UnidentifiedImageError

from evalsite.corpus import limits

FORMATS = ("JPEG", "PNG", "WEBP", "GIF")
LONGEST_SIDE = 65_500
"""Of a JPEG, which is what workers get."""

# Pillow's own limit is lower than ours, and past it Pillow only warns.
Image.MAX_IMAGE_PIXELS = limits.PIXELS
warnings.simplefilter("error", Image.DecompressionBombWarning)


class UnusablePictureError(Exception):
    """Its text goes after the picture's name."""


def picture_bytes(path: Path) -> bytes:
    try:
        _require_bytes(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise UnusablePictureError(f"cannot be read ({error.strerror})") from error


def _require_bytes(size: int) -> None:
    if size > limits.PICTURE_BYTES:
        most = filesizeformat(limits.PICTURE_BYTES)
        raise UnusablePictureError(f"is {filesizeformat(size)}, and the limit is {most}")


@contextmanager
def opened(content: bytes) -> Iterator[Image.Image]:
    """Within the limits, and not yet decoded. A failure to decode it in the block is put in words too."""
    _require_bytes(len(content))
    too_many = f"has over {limits.PIXELS:,} pixels, which is the limit"
    try:
        with Image.open(io.BytesIO(content), formats=FORMATS) as image:
            if image.width * image.height > limits.PIXELS:
                raise UnusablePictureError(too_many)
            if max(image.size) > LONGEST_SIDE:
                raise UnusablePictureError(f"has a side of over {LONGEST_SIDE:,} pixels, which is the limit")
            yield image
    except UnidentifiedImageError as error:
        raise UnusablePictureError("is not a JPEG, PNG, WebP or GIF picture") from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise UnusablePictureError(too_many) from error
    except (OSError, ValueError, SyntaxError) as error:
        raise UnusablePictureError(f"cannot be read ({error})") from error


def require_whole(image: Image.Image) -> None:
    """Only decoding finds a file that was cut short. A JPEG is left reduced, as that decodes faster."""
    image.draft(None, (1, 1))
    image.load()


def extension_of(image: Image.Image) -> str:
    return "jpg" if image.format in ("JPEG", "MPO") else str(image.format).lower()


def orientation_of(image: Image.Image) -> int:
    """EXIF's 1 to 8. Viewers show a picture whose EXIF is damaged as it is stored, which is 1."""
    try:
        found = image.getexif().get(ExifTags.Base.Orientation)
    except (SyntaxError, struct.error):
        return 1
    return found if isinstance(found, int) and 1 <= found <= 8 else 1
