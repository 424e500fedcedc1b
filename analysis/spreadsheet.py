"""CSV that a spreadsheet opens without running anything, and that reads back exactly."""

import re
from io import BytesIO
from pathlib import Path

import pandas as pd

# A leading apostrophe is escaped too, so that removing one always restores the text.
FORMULA = re.compile(r"['\t\r\n]|\s*[=+\-@]")


def _defuse(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def csv_bytes(frame: pd.DataFrame) -> bytes:
    write_csv(frame, file := BytesIO())
    return file.getvalue()


def write_csv(frame: pd.DataFrame, file: Path | BytesIO) -> None:
    """Write UTF-8, with the byte-order mark that Excel needs to recognise it."""
    safe = frame.rename(columns=_defuse)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        cells = safe[column]
        # Texts repeat, and few need it.
        if not isinstance(cells.dtype, pd.StringDtype) or any(
            map(FORMULA.match, cells.dropna().unique().tolist())
        ):
            # `map` would turn whole numbers into fractions in a column that has gaps.
            safe[column] = pd.Series(map(_defuse, cells), index=cells.index, dtype=object)
    safe.to_csv(file, index=False, lineterminator="\r\n", encoding="utf-8-sig", compression=None)


def read_csv(path: Path) -> pd.DataFrame:
    """Read every cell as the text that was written, even where it says 007, NA or nothing."""
    cells = pd.read_csv(path, encoding="utf-8-sig", dtype=str, keep_default_na=False)
    return cells.map(lambda cell: cell.removeprefix("'"))
