"""The judgments behind a cell of a result table."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.stats.paired import NOISE
from analysis.studies.measures import Measure, by_target
from analysis.studies.record import Record
from analysis.studies.waves.records import Waves
from analysis.tables import Table, number
from analysis.tasks import Design, results_of

BOX = ("x", "y", "width", "height")
LETTERS = 28
"""A card's marks and labels are sized so that this many span the picture."""
MANY_DISTRACTORS = 4


class Judged(NamedTuple):
    rows: pd.DataFrame
    """The counted judgments, once for each system, with a column for each measure."""
    measures: list[Measure]
    """The task's own, and then the questions'."""


class Cell(NamedTuple):
    split: str
    system: str
    measure: str
    versus: str = ""
    category: str = ""
    distractors: str = ""
    wave: str = ""
    """In an extended study, a wave's number. Without one, the cell is a pooled one."""

    @property
    def systems(self) -> list[str]:
        return [self.system, self.versus] if self.versus else [self.system]


class Opened(NamedTuple):
    rows: pd.DataFrame
    values: pd.DataFrame
    """The measure, with a row for each target in the order to show them, and a column for each system."""
    counts: dict[str, str]


def judged_in(record: Any, cell: Cell | None = None) -> Judged:
    """Give the judgments that count in a study's or a game's record.

    An extended study can have a system's target in several waves, so a `cell` says which are meant.
    """
    task = results_of(record.design)
    measures = [*task.measures, *task.rated]
    if not (isinstance(record, Record) and record.is_extended):
        return Judged(task.judged(record), measures)
    waves = Waves(record)
    return Judged(
        waves.rows_of(cell.split, cell.systems, int(cell.wave or 0)) if cell else waves.judged, measures
    )


def distractor_groups(rows: pd.DataFrame) -> "pd.Series[str]":
    names = pd.array([*map(str, range(MANY_DISTRACTORS)), f"{MANY_DISTRACTORS}+"], dtype=str)
    counts = rows["same_type_distractors"].to_numpy(dtype=int).clip(max=MANY_DISTRACTORS)
    return pd.Series(names.take(counts), index=rows.index)


def cells_of(table: Table, measures: list[Measure]) -> list[list[Cell]]:
    """Give the cell of each row and column, or none for a table whose rows are not of systems' stimuli."""
    main = measures[0].name
    # A task may give one of its own measures a table of the same name.
    of_table = {each.name: each.name for each in measures if not each.points}
    of_table |= {"results": main, "ratings": main}
    grid = []
    for row in table.data.to_dict("records"):
        if table.name == "comparisons":
            cell = Cell(row["split"], row["a"], row["measure"], row["b"])
        elif table.name in of_table:
            cell = Cell(row["split"], row["system"], row.get("measure", of_table[table.name]))
        elif table.name in ("by_category", "by_distractors"):
            group = {table.name.removeprefix("by_"): row["group"]}
            cell = Cell(row["split"], row["system"], next(m.name for m in measures if m.name in row), **group)
        else:
            return []
        named = _columns(measures) if table.name == "results" else {}
        grid.append([cell._replace(measure=named.get(name, cell.measure)) for name in table.shown.columns])
    return grid


def _columns(measures: list[Measure]) -> dict[str, str]:
    named = {
        label: each.name
        for each in measures
        for label in (f"{each.title} n", f"{each.title} interval", each.label)
    }
    named["n rated"] = next((each for each in measures if each.points), measures[0]).name
    timed = [each.name for each in measures if each.unit == "seconds"]
    return {label: name for name in timed for label in ("Seconds", "95% interval (s)")} | named


def open_cell(rows: pd.DataFrame, cell: Cell, measure: Measure, design: Design) -> Opened:
    """Find a cell's judgments. One system's worst targets come first, and two systems' widest gaps."""
    rows = rows[rows["split"].eq(cell.split) & rows["system"].isin(cell.systems)]
    rows = results_of(design).having(rows, measure)
    if cell.versus and "opponent" in rows:
        rows = rows[rows["opponent"].isin(cell.systems)]
    if cell.category:
        rows = rows[rows["category"] == cell.category]
    if cell.distractors:
        rows = rows[distractor_groups(rows) == cell.distractors]
    values = by_target(rows, measure.column, cell.systems)
    if not cell.versus:
        order = (measure.sign * values[cell.system]).sort_values(kind="stable")
        return Opened(rows, values.loc[order.index], _counts(rows, measure, design))
    values = values.dropna()
    a, b = values[cell.system], values[cell.versus]
    gaps = (measure.sign * (a - b)).mask(np.isclose(a, b, rtol=NOISE, atol=0), 0)
    counts: Mapping[str, Any] = {
        "Targets": len(gaps),
        f"{measure.comparative.capitalize()} for {cell.system}": gaps.gt(0).sum(),
        f"{measure.comparative.capitalize()} for {cell.versus}": gaps.lt(0).sum(),
        "Alike": gaps.eq(0).sum(),
    }
    order = gaps.abs().sort_values(ascending=False, kind="stable")
    return Opened(rows, values.loc[order.index], {label: str(count) for label, count in counts.items()})


def _counts(rows: pd.DataFrame, measure: Measure, design: Design) -> dict[str, str]:
    counts = {"Targets": rows["ref_id"].nunique()} | results_of(design).counts(rows)
    values = rows[measure.column].astype(float)
    if measure.unit == "seconds":
        counts["Median seconds"] = number(values.median())
    else:
        counts[measure.label] = measure.printed(values.mean())
    return {label: str(count) for label, count in counts.items()}
