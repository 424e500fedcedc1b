"""Giving workers and players a picture, without ever decoding a large one in the web process."""

from contextlib import suppress

from evalsite.corpus.copies import read_stored
from evalsite.corpus.models import Picture
from evalsite.corpus.screen_copies import SUFFIX, ScreenCopy, copies_of, is_large, read_or_make
from evalsite.errors import InputError
from evalsite.server.process_pool import ChildProcesses

_copier = ChildProcesses(1)


def ready_content(file: str) -> bytes | None:
    """Returns the bytes of the copy that a target names, if it is screen-sized and stored."""
    with suppress(FileNotFoundError):
        if file.endswith(SUFFIX):
            return read_stored(file)
    return None


def unready_content(picture: Picture, file: str) -> bytes:
    """Returns the bytes for a target that the job which prepares pictures has not reached.

    `file` is what the target names: nothing, a copy that was lost, or an earlier release's at full size.
    """
    with suppress(FileNotFoundError):
        if file and not is_large(picture.width, picture.height):
            return read_stored(file)
    copy = copies_of([picture.pk])[picture.pk]
    try:
        return _content(copy)
    except InputError:
        if not file or file.endswith(SUFFIX):
            raise
        # The original is lost, but the full-size copy has the same pixels.
        return _content(copy._replace(original=file))


def _content(copy: ScreenCopy) -> bytes:
    return ready_content(copy.name) or (
        _copier.run(read_or_make, copy) if copy.is_large else read_or_make(copy)
    )
