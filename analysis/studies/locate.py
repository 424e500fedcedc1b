"""Results of a `locate` study: Table 6 of Panagiaris, Hart and Gkatzia, with its uncertainty."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from analysis import stats
from analysis.studies import locate_tables
from analysis.studies.measures import Measure, alpha, by_target, compare, describe, question_measure
from analysis.studies.record import Record, Report
from analysis.studies.reporting import agreement_table, assemble, comparison_table, rating_table

ACCURACY = Measure("accuracy", "hit", (0, 1))


def hits(judgments: pd.DataFrame, design: Mapping[str, Any]) -> "pd.Series[bool]":
    """Whether each box is on the target. "I can't find it" has an IoU of 0, and so never is."""
    if design["hit"] == "iou":
        return judgments["iou"].ge(design["iou"])
    return judgments["iou"].gt(0) & judgments["iou"].ge(judgments["best_other_iou"])


def judged(record: Record) -> pd.DataFrame:
    """The counted judgments, each with its `hit` and its stimulus's `success`."""
    rows = record.counted.assign(hit=hits(record.counted, record.design))
    found_by = rows.groupby(["stimulus", "system"])["hit"].transform("sum")
    return rows.assign(success=found_by >= record.design["quorum"])


def locate_report(record: Record) -> Report:
    design = record.design
    rows = judged(record)
    questions = [question_measure(question) for question in design["questions"]]
    splits = {name: _split(rows[rows["split"] == name], design, questions) for name in design["splits"]}
    tables = [
        locate_tables.results_table(splits, design, questions),
        locate_tables.locating_table(splits, design),
        *([rating_table(splits, questions)] if questions else []),
        *([comparison_table(splits, [ACCURACY, *questions])] if len(design["systems"]) > 1 else []),
        agreement_table(splits, [ACCURACY, *questions]),
    ]
    rule = f"iou>={design['iou']:g}" if design["hit"] == "iou" else design["hit"]
    return assemble(record, {"hit": rule, "tests": "mcnemar-exact,paired-t"}, splits, tables)


def _split(rows: pd.DataFrame, design: Mapping[str, Any], questions: list[Measure]) -> dict[str, Any]:
    systems, measures = design["systems"], [ACCURACY, *questions]
    comparisons = compare(by_target(rows, "success", systems), "task_success", "mcnemar")
    for measure in measures:
        comparisons += compare(by_target(rows, measure.column, systems), measure.name, "paired_t")
    return {
        "n": rows["stimulus"].nunique(),
        "systems": {name: _system(rows[rows["system"] == name], questions) for name in systems},
        "comparisons": comparisons,
        "alpha": {measure.name: alpha(rows, measure) for measure in measures},
    }


def _system(rows: pd.DataFrame, questions: list[Measure]) -> dict[str, Any]:
    stimuli = rows.drop_duplicates("stimulus")
    n, successes = len(stimuli), int(stimuli["success"].sum())
    accuracy = describe(rows, ACCURACY)
    ratings = {question.name: describe(rows, question) for question in questions}
    natural = any(question.name == "naturalness" and question.is_share for question in questions)
    return {
        "n": n,
        "successes": successes,
        "task_success": successes / n if n else math.nan,
        "interval": stats.wilson(successes, n),
        "judgments": len(rows),
        "workers": rows["worker"].nunique(),
        "accuracy": accuracy["mean"],
        "accuracy_interval": accuracy["interval"],
        "not_found": rows["box_x"].isna().mean(),
        "seconds_to_locate": rows["seconds_to_locate"].astype(float).median(),
        "naturalness": ratings["naturalness"]["mean"] if natural else None,
        "ratings": ratings,
        "alpha": {measure.name: alpha(rows, measure) for measure in [ACCURACY, *questions]},
    }
