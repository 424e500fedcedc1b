"""Reading a dataset from a zip as if it had been unpacked."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from evalsite.corpus.archives import unpack
from evalsite.errors import InputError


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and os.path.isfile(path)  # noqa: PTH113


@contextmanager
def unpacked(archive: Path, progress: Callable[[str], object]) -> Iterator[tuple[Path, Callable[[str], str]]]:
    """A passing folder, and what puts the zip's name for the folder's in a message. Errors get it here."""
    progress(f"Unpacking {archive}")
    with TemporaryDirectory(prefix="refstudy-") as scratch:
        folder = Path(scratch).resolve() / "zip"
        folder.mkdir()

        def reworded(message: str) -> str:
            return message.replace(str(folder), str(archive))

        unpack(archive, folder, shutil.disk_usage(folder).free, lambda *_: None)
        try:
            yield folder, reworded
        except InputError as error:
            raise InputError(reworded(str(error))) from error
