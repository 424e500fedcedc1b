"""A result table, and how its numbers are written."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

import pandas as pd
from tabulate import tabulate

MISSING = "\N{EN DASH}"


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

    def groups(self) -> list[list[list[str]]]:
        """The shown rows, in runs that share their split, and their measure where there is one."""
        shared = slice(self.group_labels)
        return [list(rows) for _, rows in groupby(self.shown.to_numpy().tolist(), itemgetter(shared))]

    @property
    def group_labels(self) -> int:
        """How many leading columns are the same throughout a group."""
        return min(2, self.labels - 1)

    def to_text(self) -> str:
        align = ["left"] * self.labels + ["right"] * (self.shown.shape[1] - self.labels)
        rows = self.shown.to_numpy().tolist()
        grid = tabulate(
            rows, list(self.shown.columns), disable_numparse=True, colalign=align if rows else None
        )
        notes = "\n".join(textwrap.fill(note, 110) for note in self.notes)
        return "\n".join([self.title, *self.warnings, "", grid, "", notes, f"Signature: {self.signature}"])


def number(value: float, digits: int = 2) -> str:
    return MISSING if pd.isna(value) else f"{value:z.{digits}f}"


def percent(value: float) -> str:
    return MISSING if pd.isna(value) else f"{100 * value:z.1f}%"


def span(low: float, high: float, *, share: bool = False) -> str:
    if pd.isna(low):
        return MISSING
    return f"[{100 * low:z.1f}, {100 * high:z.1f}]" if share else f"[{low:z.2f}, {high:z.2f}]"


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else number(value, 3)


def signature(fields: Mapping[str, object]) -> str:
    return "|".join(f"{key}:{value}" for key, value in fields.items())


def jsonable(value: Any) -> Any:
    """Plain Python for `json.dumps`, with None for whatever is undefined or infinite."""
    if isinstance(value, Mapping):
        return {key: jsonable(each) for key, each in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [jsonable(each) for each in value]
    value = value.item() if hasattr(value, "item") else value
    return None if value is pd.NA or (isinstance(value, float) and not math.isfinite(value)) else value
