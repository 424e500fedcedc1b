"""Reading a dataset from a zip as if it had been unpacked."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from analysis.messages import message_of
from evalsite.corpus.archives import unpack
from evalsite.errors import InputError


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and os.path.isfile(path)  # noqa: PTH113


@contextmanager
def unpacked(archive: Path, progress: Callable[[str], object]) -> Iterator[tuple[Path, Callable[[str], str]]]:
    """Unpack into a temporary folder, and give it with a function that names the zip in its place."""
    progress(f"Unpacking {archive}")
    with TemporaryDirectory(prefix="refstudy-") as scratch:
        folder = Path(scratch).resolve() / "zip"
        folder.mkdir()

        def in_zip(text: str | Exception) -> str:
            return message_of(text).changed(lambda plain: plain.replace(str(folder), str(archive)))

        unpack(archive, folder, shutil.disk_usage(folder).free, lambda *_: None)
        try:
            yield folder, in_zip
        except InputError as error:
            raise InputError(in_zip(error)) from error
