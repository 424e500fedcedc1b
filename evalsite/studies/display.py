"""The copy of a picture that workers get."""

from io import BytesIO

from django.core.files.storage import default_storage

from evalsite.corpus.copies import keep_copy
from evalsite.corpus.decoding import UnusablePictureError, opened
from evalsite.corpus.models import Picture
from evalsite.errors import InputError
from generators.flattening import on_white


def store_display_copy(picture: Picture) -> str:
    return keep_copy(display_copy(picture), "jpg")


def display_copy(picture: Picture) -> bytes:
    """The annotated pixels alone: metadata could name the source, or make a browser turn the picture."""
    try:
        with default_storage.open(picture.file) as file, opened(file.read()) as original:
            pixels = on_white(original)
    except (OSError, UnusablePictureError) as error:
        raise InputError(f"The picture {picture.file_name} cannot be shown: {error}.") from error
    encoded = BytesIO()
    pixels.save(encoded, "JPEG", quality=92, subsampling=0)
    return encoded.getvalue()
