"""How much a user's file may hold. Each limit is well above ten times RefCOCO, where that applies."""

from pathlib import Path

from django.template.defaultfilters import filesizeformat

from evalsite.errors import InputError

FILE_BYTES = 2 * 2**30
"""Of a file that is parsed whole. Archives, parquet files and pictures are read piece by piece."""
SHEET_BYTES = 2**30
"""Of an XLSX file, unpacked."""
PICTURE_BYTES = 200 * 2**20
PIXELS = 120_000_000
NESTING = 64
PICKLE_GROWTH = 10
"""Values and characters for each byte of a pickle, which can name one list or text any number of times."""
PICKLE_VALUES = 5_000_000
"""Allowed however small the pickle is."""
TEXT_CHARACTERS = 10_000
"""Of one expression or name."""
CELL_CHARACTERS = 2**24
COLUMNS = 5000
KEPT_COLUMNS, KEPT_NAME, KEPT_CHARACTERS = 50, 100, 200
"""How many further columns of a file are kept, and the characters of one's name and of a value."""


def require_size(path: Path, size: int, most: int, what: str = "it is") -> None:
    if size > most:
        raise InputError(f"{path}: {what} {filesizeformat(size)}, and the limit is {filesizeformat(most)}.")
