"""A result table, and how its numbers are written."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import pandas as pd
from tabulate import tabulate

from analysis.stats.families import LEVEL

MISSING = "\N{EN DASH}"
LINE_WIDTH, HEADER_WIDTH = 110, 17


class Span(NamedTuple):
    """A heading over neighbouring columns. It is empty over those that belong to no group."""

    text: str
    columns: int


@dataclass(frozen=True, repr=False)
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
    headings: Sequence[tuple[str, ...]] = ()
    """If columns are grouped: for each column of `shown`, its groups from the widest, then its own heading.

    The columns' names in `shown` still say all of it, for formats that have a single row of headings.
    """
    flush_left: bool = False
    """Whether numbers line up at the left, because only some are followed by a spread or a mark."""

    def __repr__(self) -> str:
        from analysis.formats.html import short_repr

        return short_repr("Table", f"{self.name}, {self.title}, {len(self.shown):,} rows", self.warnings)

    def _repr_html_(self) -> str:
        from analysis.formats.html import to_html

        return to_html(self)

    @property
    def header(self) -> list[str]:
        """Each column's own heading, which stands under `spans`."""
        return [path[-1] for path in self.headings] or list(self.shown.columns)

    @property
    def spans(self) -> list[list[Span]]:
        """The rows of headings that group columns, from the top. Most tables have none."""
        depth = max(map(len, self.headings), default=1) - 1
        paths = [("",) * (depth + 1 - len(path)) + path for path in self.headings]
        return [
            [Span(key[-1], len(list(run))) for key, run in groupby(paths, itemgetter(slice(level + 1)))]
            for level in range(depth)
        ]

    @property
    def right_from(self) -> int:
        """The first column of `shown` that is aligned at the right."""
        return self.shown.shape[1] if self.flush_left else self.labels

    def panels(self, room: int) -> "list[Table]":
        """Cut a table that is over `room` characters wide into one for each of its widest groups."""
        columns = zip(self.header, self.shown.to_numpy().T.tolist(), strict=True)
        if not self.headings or sum(max(map(len, [name, *cells])) + 2 for name, cells in columns) <= room:
            return [self]
        runs = groupby(range(self.labels, len(self.headings)), lambda column: self.headings[column][0])
        return [
            replace(self, shown=self.shown.iloc[:, kept], headings=[self.headings[each] for each in kept])
            for kept in ([*range(self.labels), *run] for _, run in runs)
        ]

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
        return "\n\n".join(
            [*(each._grid() for each in self.panels(LINE_WIDTH)), wrapped(" ".join(self.notes))]
        )

    def _grid(self) -> str:
        align = ["left"] * self.right_from + ["right"] * (self.shown.shape[1] - self.right_from)
        rows = self.shown.to_numpy().tolist()
        header = [textwrap.fill(name, HEADER_WIDTH, break_long_words=False) for name in self.header]
        for spans in reversed(self.spans):
            above = [text for span in spans for text in [span.text, *[""] * (span.columns - 1)]]
            header = [f"{top}\n{rest}" for top, rest in zip(above, header, strict=True)]
        return tabulate(rows, header, disable_numparse=True, colalign=align if rows else None)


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
