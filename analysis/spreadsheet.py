"""CSV that a spreadsheet opens without running anything, and that reads back exactly."""

import re
from pathlib import Path

import pandas as pd

# A leading apostrophe is escaped too, so that removing one always restores the text.
FORMULA = re.compile(r"['\t\r\n]|\s*[=+\-@]")


def _defuse(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8 with the byte-order mark that Excel needs to recognise it."""
    safe = frame.rename(columns=_defuse)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].map(_defuse)
    return safe.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    path.write_bytes(csv_bytes(frame))


def read_csv(path: Path) -> pd.DataFrame:
    """Every cell as the text that was written, even where it says 007, NA or nothing."""
    cells = pd.read_csv(path, encoding="utf-8-sig", dtype=str, keep_default_na=False)
    return cells.map(lambda cell: cell.removeprefix("'"))
