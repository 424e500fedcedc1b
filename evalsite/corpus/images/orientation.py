"""Our copy of a user's own picture, as a viewer shows it.

It is turned once, here. Everything else takes stored pixels as they are, as COCO's annotations need.
"""

import io
from contextlib import suppress

from PIL import Image, ImageCms

from evalsite.corpus.images.decode import extension_of, opened, orientation_of
from generators.rgb import on_white

TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def upright(content: bytes) -> bytes:
    """Turn a picture upright and into sRGB. One that is so already is returned byte for byte."""
    with opened(content) as image:
        extension, turn = extension_of(image), TURNS.get(orientation_of(image))
        converted = _in_srgb(image)
        if turn is not None or converted is not None:
            pixels, encoded = on_white(converted or image), io.BytesIO()
            pixels = pixels if turn is None else pixels.transpose(turn)
            if extension == "jpg":
                pixels.save(encoded, "JPEG", quality=95, subsampling=0)
            else:
                pixels.save(encoded, "PNG", compress_level=3)
            content = encoded.getvalue()
    return content


def _in_srgb(image: Image.Image) -> Image.Image | None:
    """Workers get no colour profile, and without its own a phone's Display P3 photo looks dull."""
    if embedded := image.info.get("icc_profile"):
        # Viewers too ignore a profile that is damaged or does not suit the pixels.
        with suppress(ImageCms.PyCMSError, OSError):
            profile = ImageCms.ImageCmsProfile(io.BytesIO(embedded))
            if not ImageCms.getProfileDescription(profile).startswith("sRGB"):
                source = image if image.mode in ("CMYK", "L") else on_white(image)
                srgb = ImageCms.createProfile("sRGB")
                return ImageCms.profileToProfile(source, profile, srgb, outputMode="RGB")
    return None
