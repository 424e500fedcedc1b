"""The statistics of a study's ratings. An item is a target, and its own picture unless one is named."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from analysis.figures import Chart
from analysis.imported.choices import choices_parts, choices_split
from analysis.imported.record import Imported
from analysis.studies.common_tables import (
    CROWD_NOTE,
    agreement_table,
    estimates_chart,
    rating_table,
    signed_report,
)
from analysis.studies.comparisons import compare_judgments, without_verdicts
from analysis.studies.distributions import distribution_chart, distribution_table
from analysis.studies.length import with_entries
from analysis.studies.measures import (
    Measure,
    Rows,
    Splits,
    alpha,
    by_system,
    coded,
    describe,
    distinct,
    once,
    some,
)
from analysis.studies.ranking import estimate_of, rank
from analysis.studies.report import Report
from analysis.tables import Table

COUNTS = "Counts of judgments."
ITEMS = f"n counts items. The 95% intervals {CROWD_NOTE}."
COMPARED = ["n counts the targets (items) judged for both systems."]
STEPS = 1000
"""Alpha's memory grows with the square of the distinct values, so finer ones are rounded for it."""


def build_report(record: Imported) -> Report:
    rows, measures, compared = record.frame(), record.measures, record.compared
    rows = rows.assign(ref_id=rows["item"], image_id=rows.get("picture", rows["item"]))
    main = (compared or measures)[0]
    splits = {
        str(name): choices_split(within, record) if record.has_choices else _split(within, record, main)
        for name, within in rows.groupby("split")
    }
    summary = {
        "import": record.name,
        "task": "imported",
        "signature": record.signed(),
        "simulated": record.simulated,
        "warnings": record.warnings(),
        "notes": record.notes(),
        "counts": record.facts["counts"],
        "left_out": record.left_out,
        "splits": splits,
    }
    main_first = sorted(measures, key=lambda measure: measure != main)
    if not compared:
        # A count of boxes has no better end.
        for results in splits.values():
            results["ranking"] = []
    report = signed_report(
        summary,
        record.omissions(),
        choices_parts(splits, record) if record.has_choices else _parts(splits, record, main),
        main_first,
        COMPARED,
        has_verdicts=not record.had_looks,
    )
    return with_entries(report, record.lengths)


def _parts(splits: Splits, record: Imported, main: Measure) -> list[Table | Chart]:
    measures = record.measures
    ratings = rating_table(splits, measures)
    tables = [replace(ratings, notes=[*ratings.notes, "Each item is a target.", *record.notes()])]
    tables.append(agreement_table(splits, [measure.name for measure in measures]))
    charts = [replace(estimates_chart(splits, main, [ITEMS]), name="means")]
    if pointed := [measure for measure in measures if measure.points]:
        notes = [COUNTS, *(["No is 0 and yes is 1."] if any(m.is_share for m in pointed) else [])]
        tables.append(replace(distribution_table(splits, pointed), notes=notes))
        charts.append(replace(distribution_chart(splits, pointed), notes=[COUNTS, *record.notes()]))
    return [*tables, *charts]


def _split(rows: pd.DataFrame, record: Imported, main: Measure) -> dict[str, Any]:
    measures, compared = record.measures, record.compared
    names, columns = sorted(rows["system"].unique()), [measure.column for measure in measures]
    own = by_system(rows, columns, names)
    systems = {name: _system(theirs, measures) for name, theirs in own.items()}
    comparisons = [
        row for m in compared for row in compare_judgments(rows.dropna(subset=m.column), [m], names)
    ]
    if record.had_looks:
        comparisons = without_verdicts(comparisons)
    estimates = {name: estimate_of(_given(own[name], main), main) for name in names}
    judgments = once(coded(rows, columns))
    return {
        "n": rows["stimulus"].nunique(),
        "ranking": rank(estimates, comparisons, main),
        "systems": systems,
        "comparisons": comparisons,
        "alpha": {measure.name: _alpha(judgments, measure) for measure in measures},
    }


def _system(rows: Rows, measures: list[Measure]) -> dict[str, Any]:
    return {
        "n": distinct(rows["stimulus"]),
        "judgments": len(rows["worker"]),
        "workers": distinct(rows["worker"]),
        "ratings": {measure.name: describe(_given(rows, measure), measure) for measure in measures},
        "alpha": {measure.name: _alpha(rows, measure) for measure in measures},
    }


def _alpha(rows: Rows, measure: Measure) -> float:
    rows = _given(rows, measure)
    if distinct(values := rows[measure.column]) > STEPS:
        rows[measure.column] = (values * STEPS / (measure.scale[1] - measure.scale[0])).round()
    return alpha(rows, measure)


def _given(rows: Rows, measure: Measure) -> Rows:
    return some(rows, ~np.isnan(rows[measure.column]))
