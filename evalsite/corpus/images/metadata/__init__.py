"""Removing all but the picture from a picture's file, without compressing it again.

Each format's module lists the parts that drawing needs and drops every other, so that a kind of metadata
which we have never heard of goes too. That includes EXIF's rotation, since boxes refer to the stored pixels.
"""

import struct
from contextlib import suppress
from io import BytesIO

from evalsite.corpus.images.decode import opened
from evalsite.corpus.images.metadata import gif, jpeg, png, webp
from generators.rgb import on_white

STRIPPERS = {
    b"\xff\xd8": jpeg.stripped,
    b"\x89PNG": png.stripped,
    b"RIFF": webp.stripped,
    b"GIF8": gif.stripped,
}


def without_metadata(content: bytes) -> bytes:
    """Returns the file with the same pixels and colours, and nothing else.

    One too irregular to take apart becomes a PNG of its pixels, or raises `UnusablePictureError`.
    """
    for signature, strip in STRIPPERS.items():
        if content.startswith(signature):
            with suppress(ValueError, IndexError, struct.error):
                return strip(content)
    with opened(content) as image:
        on_white(image).save(encoded := BytesIO(), "PNG")
    return encoded.getvalue()
