"""The statistics of a study's ratings. An item stands in for both the target and its picture."""

from dataclasses import replace
from typing import Any

import pandas as pd

from analysis.imported.record import IMPORTED, Imported
from analysis.studies.distributions import distribution_chart, distribution_table
from analysis.studies.measures import Measure, alpha, compare_judgments, describe
from analysis.studies.record import Report
from analysis.studies.reporting import agreement_table, pairs_table, rating_table, signed_report

COUNTS = "Counts of judgments."
STEPS = 1000
"""Alpha's memory grows with the square of the distinct values, so finer ones are rounded for it."""


def build_report(record: Imported) -> Report:
    rows, measures = record.frame(), record.measures
    rows = rows.assign(ref_id=rows["item"], image_id=rows["item"])
    compared = [m for m, facts in zip(measures, record.facts["measures"], strict=True) if facts["compared"]]
    splits = {str(name): _split(within, measures, compared) for name, within in rows.groupby("split")}
    summary = {
        "import": record.name,
        "task": "imported",
        "signature": record.signed(),
        "warnings": [IMPORTED, *record.doubts()],
        "notes": record.notes(),
        "counts": record.facts["counts"],
        "left_out": record.left_out,
        "splits": splits,
    }
    ratings = rating_table(splits, measures)
    tables = [replace(ratings, notes=[*ratings.notes, "Each item is a target.", *record.notes()])]
    if any(results["comparisons"] for results in splits.values()):
        pairs = pairs_table(splits, measures, rows)
        notes = [note.replace("targets fully judged", "targets (items) judged") for note in pairs.notes]
        tables.append(replace(pairs, notes=notes))
    tables.append(agreement_table(splits, measures))
    charts = []
    if pointed := [measure for measure in measures if measure.points]:
        notes = [COUNTS, *(["No is 0 and yes is 1."] if any(m.is_share for m in pointed) else [])]
        tables.append(replace(distribution_table(splits, pointed), notes=notes))
        charts.append(replace(distribution_chart(splits, pointed), notes=[COUNTS, *record.notes()]))
    return signed_report(summary, record.omissions(), tables, charts, measures)


def _split(rows: pd.DataFrame, measures: list[Measure], compared: list[Measure]) -> dict[str, Any]:
    systems = {str(name): _system(own, measures) for name, own in rows.groupby("system")}
    design = {"systems": list(systems)}
    return {
        "n": rows["stimulus"].nunique(),
        "systems": systems,
        "comparisons": [row for m in compared for row in compare_judgments(_given(rows, m), m, design)],
        "alpha": {measure.name: _alpha(rows, measure) for measure in measures},
    }


def _system(rows: pd.DataFrame, measures: list[Measure]) -> dict[str, Any]:
    return {
        "n": rows["stimulus"].nunique(),
        "judgments": len(rows),
        "workers": rows["worker"].nunique(),
        "ratings": {
            m.name: describe(_given(rows, m), m) | ({} if m.points else {"counts": None}) for m in measures
        },
        "alpha": {measure.name: _alpha(rows, measure) for measure in measures},
    }


def _alpha(rows: pd.DataFrame, measure: Measure) -> float:
    rows = _given(rows, measure)
    if rows[measure.column].nunique() > STEPS:
        steps = rows[measure.column] * STEPS / (measure.scale[1] - measure.scale[0])
        rows = rows.assign(**{measure.column: steps.round()})
    return alpha(rows, measure)


def _given(rows: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    return rows.dropna(subset=measure.column)
