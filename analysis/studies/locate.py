"""Results of a `locate` study: Table 6 of Panagiaris, Hart and Gkatzia, with its uncertainty."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis import stats
from analysis.studies import locate_tables
from analysis.studies.common_tables import (
    CROWD_NOTE,
    agreement_table,
    assemble,
    estimates_chart,
    rating_table,
)
from analysis.studies.comparisons import compare_judgments
from analysis.studies.correlations import correlation_table, correlations
from analysis.studies.distributions import distribution_chart, distribution_table
from analysis.studies.measures import (
    Measure,
    Rows,
    alpha,
    by_system,
    coded,
    describe,
    distinct,
    firsts,
    mean,
    middle,
    once,
    question_measure,
    some,
    success_interval,
)
from analysis.studies.ranking import Estimate, rank
from analysis.studies.record import Record
from analysis.studies.report import Report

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
        agreement_table(splits, measures),
        locate_tables.breakdown_table(splits, "by_distractors", "Same-type distractors"),
        locate_tables.breakdown_table(splits, "by_category", "Category"),
        correlation_table(splits, measures, record),
        questions and distribution_table(splits, questions),
    ]
    success = estimates_chart(splits, SUCCESS, [f"n counts targets. The 95% intervals {CROWD_NOTE}."])
    charts = [success, questions and distribution_chart(splits, questions)]
    rule = f"iou>={design['iou']:g}" if design["hit"] == "iou" else design["hit"]
    return assemble(record, {"hit": rule}, splits, tables, charts, [SUCCESS, *measures])


def distractor_groups(rows: pd.DataFrame) -> "pd.Series[str]":
    names = pd.array([*map(str, range(MANY_DISTRACTORS)), f"{MANY_DISTRACTORS}+"], dtype=str)
    counts = rows["same_type_distractors"].to_numpy(dtype=int).clip(max=MANY_DISTRACTORS)
    return pd.Series(names.take(counts), index=rows.index)


def _split(rows: pd.DataFrame, design: Mapping[str, Any], questions: list[Measure]) -> dict[str, Any]:
    measures, rule = [ACCURACY, *questions], (design["quorum"], design["judgments"])
    columns = [measure.column for measure in measures]
    own = by_system(rows, [*columns, "success", "box_x", "seconds_to_locate"], design["systems"])
    systems = {name: _system(theirs, rule, questions) for name, theirs in own.items()}
    comparisons = compare_judgments(rows, [SUCCESS, *measures], design["systems"], rule)
    estimates = {
        name: Estimate(each["n"], each["task_success"], each["interval"]) for name, each in systems.items()
    }
    judgments = once(coded(rows, columns))
    return {
        "n": rows["stimulus"].nunique(),
        "ranking": rank(estimates, comparisons, SUCCESS),
        "systems": systems,
        "comparisons": comparisons,
        "alpha": {measure.name: alpha(judgments, measure) for measure in measures},
        "by_distractors": _by(rows, distractor_groups(rows), design["systems"], rule),
        "by_category": _by(rows, rows["category"], design["systems"], rule),
        "correlations": correlations(rows, measures),
    }


def _success(rows: Rows, rule: tuple[int, int]) -> dict[str, Any]:
    outcomes, interval = rows["success"][firsts(rows["stimulus"])], success_interval(rows, SUCCESS, rule)
    n, successes = len(outcomes), int(outcomes.sum())
    return {
        "n": n,
        "successes": successes,
        "task_success": mean(outcomes),
        "interval": interval,
        "crowd_interval": interval,
        "wilson_interval": stats.wilson(successes, n),
    }


def _by(
    rows: pd.DataFrame, groups: "pd.Series[str]", systems: Sequence[str], rule: tuple[int, int]
) -> list[dict[str, Any]]:
    codes, names = pd.factorize(groups, sort=True)
    own = by_system(rows.assign(group=codes), ["hit", "success", "group"], systems)
    return [
        {"group": group, "system": system} | _success(some(theirs, theirs["group"] == code), rule)
        for code, group in enumerate(names)
        for system, theirs in own.items()
    ]


def _system(rows: Rows, rule: tuple[int, int], questions: list[Measure]) -> dict[str, Any]:
    accuracy = describe(rows, ACCURACY)
    ratings = {question.name: describe(rows, question) for question in questions}
    natural = any(question.name == "naturalness" and question.is_share for question in questions)
    return _success(rows, rule) | {
        "judgments": accuracy["n"],
        "workers": distinct(rows["worker"]),
        "accuracy": accuracy["mean"],
        "accuracy_interval": accuracy["interval"],
        "not_found": mean(np.isnan(rows["box_x"])),
        "seconds_to_locate": middle(rows["seconds_to_locate"]),
        "naturalness": ratings["naturalness"]["mean"] if natural else None,
        "ratings": ratings,
        "alpha": {measure.name: alpha(rows, measure) for measure in [ACCURACY, *questions]},
    }
