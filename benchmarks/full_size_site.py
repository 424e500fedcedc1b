"""The site with a game's pictures as 0.2.0 served them: copied at full size, in the request."""

from io import BytesIO
from unittest import mock

from PIL import Image

from evalsite.asgi import application
from evalsite.corpus.copies import keep_copy, read_stored
from evalsite.corpus.models import Picture
from generators.rgb import on_white

__all__ = ["application"]


def _full_size(picture: Picture, file: str) -> bytes:
    with Image.open(BytesIO(read_stored(picture.file))) as original:
        on_white(original).save(encoded := BytesIO(), "JPEG", quality=92, subsampling=0)
    return read_stored(keep_copy(encoded.getvalue(), "jpg"))


mock.patch("evalsite.game.views.unready_content", _full_size).start()
