"""Laying cells out under headings of dataset, split and score."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from analysis.experiments.grid import Score
from analysis.tables import MISSING, Table

Place = tuple[str, str]
"""A dataset and a split."""
Column = tuple[str, str, str]
"""A dataset, a split and a score's name."""


class Line(NamedTuple):
    """One printed row."""

    labels: Mapping[str, str]
    """By heading. A column that is empty in every row is left out."""
    cells: Mapping[Column, str]


def column_of(entry: Mapping[str, Any]) -> Column:
    return entry["dataset"], entry["split"], entry["score"]


def laid_out(
    name: str,
    title: str,
    data: Iterable[Mapping[str, Any]],
    lines: Sequence[Line],
    columns: Sequence[tuple[Place, Score]],
    notes: list[str],
) -> Table:
    """Make a table whose columns are grouped by dataset and split. `data` has a row for each number."""
    labels = [heading for heading in lines[0].labels if any(line.labels[heading] for line in lines)]
    headings = [*((heading,) for heading in labels), *((*place, score.label) for place, score in columns)]
    rows = [
        [line.labels[heading] for heading in labels]
        + [line.cells.get((*place, score.name), MISSING) for place, score in columns]
        for line in lines
    ]
    shown = pd.DataFrame(rows, columns=[" ".join(path) for path in headings])
    numbers = pd.DataFrame(list(data))
    whole = {column: "Int64" for column in ("n", "runs", "seed") if column in numbers}
    return Table(
        name, title, numbers.astype(whole), shown, len(labels), notes, headings=headings, flush_left=True
    )
