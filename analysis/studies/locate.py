"""Results of a `locate` study: Table 6 of Panagiaris, Hart and Gkatzia, with its uncertainty."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from analysis import figures, stats
from analysis.studies import locate_tables
from analysis.studies.correlations import correlation_table, correlations
from analysis.studies.distributions import distribution_chart, distribution_table
from analysis.studies.measures import (
    Measure,
    alpha,
    compare_judgments,
    describe,
    question_measure,
    success_interval,
)
from analysis.studies.record import Record, Report
from analysis.studies.reporting import (
    CROWD_NOTE,
    Splits,
    agreement_table,
    assemble,
    comparison_table,
    each_system,
    rating_table,
)

ACCURACY = Measure("accuracy", "hit", (0, 1))
SUCCESS = Measure("task_success", "success", (0, 1), votes="hit")
MANY_DISTRACTORS = 4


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
    measures = [ACCURACY, *questions]
    splits = {name: _split(rows[rows["split"] == name], design, questions) for name in design["splits"]}
    tables = [
        locate_tables.results_table(splits, design, questions),
        locate_tables.locating_table(splits, design),
        questions and rating_table(splits, questions),
        len(design["systems"]) > 1 and comparison_table(splits, [SUCCESS, *measures], record),
        agreement_table(splits, measures),
        locate_tables.breakdown_table(splits, "by_distractors", "Same-type distractors"),
        locate_tables.breakdown_table(splits, "by_category", "Category"),
        correlation_table(splits, measures, record),
        questions and distribution_table(splits, questions),
    ]
    charts = [_success_chart(splits), questions and distribution_chart(splits, questions)]
    rule = f"iou>={design['iou']:g}" if design["hit"] == "iou" else design["hit"]
    rules = {"hit": rule, "tests": "mcnemar-exact,paired-t"}
    return assemble(record, rules, splits, tables, charts, [SUCCESS, *measures])


def distractor_groups(rows: pd.DataFrame) -> "pd.Series[str]":
    counts = rows["same_type_distractors"].clip(upper=MANY_DISTRACTORS).astype(str)
    return counts.replace(str(MANY_DISTRACTORS), f"{MANY_DISTRACTORS}+")


def _split(rows: pd.DataFrame, design: Mapping[str, Any], questions: list[Measure]) -> dict[str, Any]:
    systems, measures = design["systems"], [ACCURACY, *questions]
    comparisons = compare_judgments(rows, SUCCESS, design, "mcnemar")
    for measure in measures:
        comparisons += compare_judgments(rows, measure, design)
    return {
        "n": rows["stimulus"].nunique(),
        "systems": {name: _system(rows[rows["system"] == name], design, questions) for name in systems},
        "comparisons": comparisons,
        "alpha": {measure.name: alpha(rows, measure) for measure in measures},
        "by_distractors": _by(rows, distractor_groups(rows), design),
        "by_category": _by(rows, rows["category"], design),
        "correlations": correlations(rows, measures),
    }


def _success(rows: pd.DataFrame, design: Mapping[str, Any]) -> dict[str, Any]:
    outcomes = rows["success"][~rows["stimulus"].duplicated()]
    n, successes = len(outcomes), int(outcomes.sum())
    return {
        "n": n,
        "successes": successes,
        "task_success": successes / n if n else math.nan,
        "interval": stats.wilson(successes, n),
        "crowd_interval": success_interval(rows, SUCCESS, design),
    }


def _by(rows: pd.DataFrame, groups: "pd.Series[str]", design: Mapping[str, Any]) -> list[dict[str, Any]]:
    rows = rows[["stimulus", "system", "image_id", "worker", "hit", "success"]]
    return [
        {"group": group, "system": system} | _success(within[within["system"] == system], design)
        for group, within in rows.groupby(groups)
        for system in design["systems"]
    ]


def _system(rows: pd.DataFrame, design: Mapping[str, Any], questions: list[Measure]) -> dict[str, Any]:
    accuracy = describe(rows, ACCURACY)
    ratings = {question.name: describe(rows, question) for question in questions}
    natural = any(question.name == "naturalness" and question.is_share for question in questions)
    return _success(rows, design) | {
        "judgments": len(rows),
        "workers": rows["worker"].nunique(),
        "accuracy": accuracy["mean"],
        "accuracy_interval": accuracy["interval"],
        "not_found": rows["box_x"].isna().astype(float).mean(),
        "seconds_to_locate": rows["seconds_to_locate"].astype(float).median(),
        "naturalness": ratings["naturalness"]["mean"] if natural else None,
        "ratings": ratings,
        "alpha": {measure.name: alpha(rows, measure) for measure in [ACCURACY, *questions]},
    }


def _success_chart(splits: Splits) -> figures.Chart:
    points = pd.DataFrame(
        [
            (split, system, found["n"], found["task_success"], *found["crowd_interval"])
            for split, system, found in each_system(splits)
        ],
        columns=["split", "system", "n", "estimate", "low", "high"],
    )
    return figures.task_success(points, notes=[f"n counts targets. The 95% intervals {CROWD_NOTE}."])
