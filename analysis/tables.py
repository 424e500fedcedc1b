"""A result table, and how its numbers are written."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import Any

import pandas as pd
from tabulate import tabulate

from analysis.stats.families import LEVEL

MISSING = "\N{EN DASH}"
LINE_WIDTH, HEADER_WIDTH = 110, 17


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    data: pd.DataFrame
    """The numbers, unrounded."""
    shown: pd.DataFrame
    """The same as text, as a paper would print it."""
    labels: int
    """How many leading columns of `shown` name a row."""
    notes: list[str]
    signature: str = ""
    warnings: Sequence[str] = ()
    """What a reader must know before looking at any number."""
    export_only: bool = False
    """Whether pages and the terminal leave it out."""
    stand_ins: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For some columns of `shown`, what to print in each row if a format lacks the cell's script."""

    def groups(self) -> list[list[list[str]]]:
        """Give the shown rows, in runs that share their split, and their measure where there is one."""
        shared = slice(self.group_labels)
        return [list(rows) for _, rows in groupby(self.shown.to_numpy().tolist(), itemgetter(shared))]

    @property
    def group_labels(self) -> int:
        """How many leading columns are the same throughout a group."""
        return min(2, self.labels - 1)

    def to_text(self) -> str:
        return "\n".join([self.title, *self.warnings, "", self.body(), f"Signature: {self.signature}"])

    def body(self) -> str:
        """Print the rows and the notes, for a terminal."""
        align = ["left"] * self.labels + ["right"] * (self.shown.shape[1] - self.labels)
        rows = self.shown.to_numpy().tolist()
        header = [textwrap.fill(name, HEADER_WIDTH, break_long_words=False) for name in self.shown.columns]
        grid = tabulate(rows, header, disable_numparse=True, colalign=align if rows else None)
        return "\n".join([grid, "", wrapped(" ".join(self.notes))])


def wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(text, LINE_WIDTH, initial_indent=indent, subsequent_indent=indent)


def number(value: float, digits: int = 2) -> str:
    return MISSING if pd.isna(value) else f"{value:z.{digits}f}"


def percent(value: float) -> str:
    return MISSING if pd.isna(value) else f"{100 * value:z.1f}%"


def span(low: float, high: float, *, share: bool = False) -> str:
    if pd.isna(low):
        return MISSING
    return f"[{100 * low:z.1f}, {100 * high:z.1f}]" if share else f"[{low:z.2f}, {high:z.2f}]"


def gap_end(value: float, digits: int) -> str:
    """Print an end of a difference's interval, with as many digits as it takes not to round it to 0."""
    while value and not round(value, digits):
        digits += 1
    return number(value, digits)


def gap_span(low: float, high: float, digits: int) -> str:
    return MISSING if pd.isna(low) else f"[{gap_end(low, digits)}, {gap_end(high, digits)}]"


def p_value(value: float) -> str:
    """Print three decimals, but never round up to the level, which would read as the other verdict."""
    return "<0.001" if value < 0.001 else number(min(value, LEVEL - 0.001) if value < LEVEL else value, 3)


def signature(fields: Mapping[str, object]) -> str:
    return "|".join(f"{key}:{value}" for key, value in fields.items())


def jsonable(value: Any) -> Any:
    """Give plain Python for `json.dumps`, with None for whatever is undefined or infinite."""
    if type(value) in (str, int):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {key: jsonable(each) for key, each in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [jsonable(each) for each in value]
    return jsonable(value.item()) if hasattr(value, "item") else None if value is pd.NA else value
