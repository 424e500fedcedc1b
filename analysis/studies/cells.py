"""The judgments behind a cell of a result table."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.stats.paired import NOISE
from analysis.studies import locate, rate_set
from analysis.studies.measures import Measure, by_target, question_measure, questions_of
from analysis.studies.record import Record
from analysis.tables import Table, number


class Judged(NamedTuple):
    rows: pd.DataFrame
    """The counted judgments, once for each system, with a column for each measure."""
    measures: list[Measure]
    """The main one first."""


class Cell(NamedTuple):
    split: str
    system: str
    measure: str
    versus: str = ""
    category: str = ""
    distractors: str = ""

    @property
    def systems(self) -> list[str]:
        return [self.system, self.versus] if self.versus else [self.system]


class Opened(NamedTuple):
    rows: pd.DataFrame
    values: pd.DataFrame
    """The measure, with a row for each target in the order to show them, and a column for each system."""
    counts: dict[str, str]


def judged_in(record: Record) -> Judged:
    questions = [question_measure(question) for question in questions_of(record.design)]
    if record.design["task"] == "rate-set":
        return Judged(rate_set.judged(record), [rate_set.quality_measure(record.design), *questions])
    return Judged(locate.judged(record), [locate.SUCCESS, locate.ACCURACY, *questions])


def cells_of(table: Table, measures: list[Measure]) -> list[list[Cell]]:
    """For each row and column. It is empty for a table whose rows are not of systems' stimuli."""
    main = measures[0].name
    grid = []
    for row in table.data.to_dict("records"):
        if table.name == "comparisons":
            cell = Cell(row["split"], row["a"], row["measure"], row["b"])
        elif table.name in ("results", "ratings", "accuracy"):
            measure = row.get("measure", "accuracy" if table.name == "accuracy" else main)
            cell = Cell(row["split"], row["system"], measure)
        elif table.name in ("by_category", "by_distractors"):
            cell = Cell(row["split"], row["system"], main, **{table.name.removeprefix("by_"): row["group"]})
        else:
            return []
        named = _columns(measures) if table.name == "results" else {}
        grid.append([cell._replace(measure=named.get(name, cell.measure)) for name in table.shown.columns])
    return grid


def _columns(measures: list[Measure]) -> dict[str, str]:
    named = {label: each.name for each in measures for label in (f"{each.title} interval", each.label)}
    return dict.fromkeys(["Seconds", "95% interval (s)"], "seconds_to_click") | named


def open_cell(rows: pd.DataFrame, cell: Cell, measure: Measure) -> Opened:
    """One system's worst targets come first, and two systems' widest gaps."""
    rows = rows[rows["split"].eq(cell.split) & rows["system"].isin(cell.systems)]
    if cell.category:
        rows = rows[rows["category"] == cell.category]
    if cell.distractors:
        rows = rows[locate.distractor_groups(rows) == cell.distractors]
    values = by_target(rows, measure.column, cell.systems)
    if not cell.versus:
        order = (measure.sign * values[cell.system]).sort_values(kind="stable")
        return Opened(rows, values.loc[order.index], _counts(rows, measure))
    values = values.dropna()
    a, b = values[cell.system], values[cell.versus]
    gaps = (measure.sign * (a - b)).mask(np.isclose(a, b, rtol=NOISE, atol=0), 0)
    counts: Mapping[str, Any] = {
        "Targets": len(gaps),
        f"Better for {cell.system}": gaps.gt(0).sum(),
        f"Better for {cell.versus}": gaps.lt(0).sum(),
        "Alike": gaps.eq(0).sum(),
    }
    order = gaps.abs().sort_values(ascending=False, kind="stable")
    return Opened(rows, values.loc[order.index], {label: str(count) for label, count in counts.items()})


def _counts(rows: pd.DataFrame, measure: Measure) -> dict[str, str]:
    targets = rows.drop_duplicates("ref_id")
    counts: dict[str, Any] = {"Targets": len(targets)}
    if "success" in rows:
        counts["Successes"] = targets["success"].sum()
    counts["Judgments"] = len(rows)
    if "hit" in rows:
        counts["Hits"] = rows["hit"].sum()
    if "box_x" in rows:
        counts["Not found"] = rows["box_x"].isna().sum()
    if "outcome" in rows:
        outcomes = rows["outcome"]
        counts["Not found"] = (outcomes.eq("miss") & rows["click_x"].isna()).sum()
        counts |= {"Timeouts": outcomes.eq("timeout").sum(), "Reported": outcomes.eq("reported").sum()}
    values = rows[measure.column].astype(float)
    if measure.name == "seconds_to_click":
        counts["Median seconds"] = number(values.median())
    else:
        counts[measure.label] = measure.printed(values.mean())
    return {label: str(count) for label, count in counts.items()}
