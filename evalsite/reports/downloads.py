"""Packing a folder for download."""

from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile


def zip_of(write: Callable[[Path], object]) -> bytes:
    """Give the files that `write` puts into a folder as a zip."""
    packed = BytesIO()
    with TemporaryDirectory() as place, ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        write(Path(place))
        for path in sorted(Path(place).rglob("*")):
            if path.is_file():
                archive.write(path, path.relative_to(place))
    return packed.getvalue()
