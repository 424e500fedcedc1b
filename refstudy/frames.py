"""Turning a data frame into the JSON of a file, so that it passes the same readers and checks."""

import json
import math
from collections import Counter
from collections.abc import Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from pathlib import Path, PurePath
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd

from refstudy.errors import Error

EXACT_IN_FLOAT32 = 2**24


def source_of(source: str | Path | pd.DataFrame) -> Path | bytes:
    """Give a file's path as it is, and a frame as a JSON list of its rows."""
    if not isinstance(source, pd.DataFrame):
        return Path(source)
    columns = _columns(source)
    if source.empty:
        raise Error("The data frame is empty.")
    return json.dumps(
        [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    ).encode()


def _columns(frame: pd.DataFrame) -> dict[str, list[Any]]:
    """Give the cells by column. An index counts if it has a name, since one without only numbers the rows."""
    if frame.columns.nlevels > 1:
        raise Error("The data frame has several levels of column names. Give each column one name.")
    if twice := [name for name, count in Counter(map(str, frame.columns)).items() if count > 1]:
        raise Error(f"The data frame has two columns named {twice[0]!r}. Rename or drop one.")
    columns = {str(name): _cells(str(name), cells) for name, cells in frame.items()}
    for level, name in enumerate(frame.index.names):
        if name is not None:
            cells = _cells(str(name), frame.index.get_level_values(level))
            if columns.setdefault(str(name), cells) != cells:
                raise Error(f"The data frame's index and its column {name!r} differ. Rename or drop one.")
    return columns


def _cells(name: str, cells: "pd.Series[Any] | pd.Index[Any]") -> list[Any]:
    try:
        return [_cell(each) for each in cells.array]
    except ValueError as error:
        raise Error(f"The data frame's column {name!r} {error}") from None


def _cell(value: Any) -> Any:
    """Give what a file would hold. A gap is an empty cell, and 47.0 is the 47 that a gap made a float of."""
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float | np.floating):
        return _number(value)
    if isinstance(value, PurePath | Decimal | UUID | date | time | timedelta):
        return str(value)
    if isinstance(value, Mapping):
        return {str(key): _cell(each) for key, each in value.items()}
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
        return [_cell(each) for each in value]
    if hasattr(value, "tolist"):
        return _cell(value.tolist())
    if not isinstance(value, str | int):
        raise ValueError(
            f"holds a {type(value).__name__}, which is no text, number or list. Drop or convert it."
        )
    return value


def _number(value: "float | np.floating[Any]") -> float | str:
    if not math.isfinite(value):
        return "" if math.isnan(value) else str(value)
    if isinstance(value, np.float32) and abs(value) >= EXACT_IN_FLOAT32:
        raise ValueError(
            f"holds {value:.0f} as float32, which may have rounded it. Read it as text or int64."
        )
    # By way of its text, a float32's 0.1 stays 0.1. A large float stays one, and is refused as an id.
    number = float(str(value))
    return int(number) if number.is_integer() and abs(number) < 1e15 else number


def plain(value: Any) -> Any:
    """Give a keyword's value as a TOML file would hold it. None stands for a key that is left out."""
    if isinstance(value, Mapping):
        return {key: plain(each) for key, each in value.items() if each is not None}
    if hasattr(value, "tolist"):
        return plain(value.tolist()) if np.ndim(value) else value.tolist()
    if isinstance(value, list | tuple | range):
        return [plain(each) for each in value]
    if not isinstance(value, str | int | float | PurePath):
        raise Error(f"{repr(value)[:60]} is a {type(value).__name__}. Give text, a number, a list or a dict.")
    return str(value) if isinstance(value, PurePath) else value
