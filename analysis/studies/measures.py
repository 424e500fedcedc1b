"""Describing and comparing systems on one measure, the same way for every kind of study."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis import stats
from analysis.stats.agreement import Level
from analysis.stats.intervals import Interval

COMPARISON = [
    "a",
    "b",
    "measure",
    "test",
    "n",
    "difference",
    "low",
    "high",
    "only_a",
    "only_b",
    "t",
    "df",
    "p",
]


class Measure(NamedTuple):
    """Something that each judgment has a value of, in `column`."""

    name: str
    column: str
    scale: tuple[int, int]
    better: str = "high"
    points: Sequence[str] = ()
    """The labels of a question's scale, lowest first."""
    votes: str = ""
    """For what a quorum decides: the column of the single workers' votes."""

    @property
    def is_share(self) -> bool:
        return self.scale == (0, 1)

    @property
    def level(self) -> Level:
        return "nominal" if self.is_share else "ordinal"

    @property
    def title(self) -> str:
        return self.name.replace("_", " ").capitalize()

    @property
    def label(self) -> str:
        return self.title + (" (lower is better)" if self.better == "low" else "")


def questions_of(design: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """What a study's workers rated. A set study spells its one question as keys of its own."""
    if design["task"] != "rate-set":
        return list(design["questions"])
    wording = {"text": design["diversity_question"], "scale": design["diversity_scale"]}
    return [{"name": "diversity", "better": "high", **wording}]


def question_measure(question: Mapping[str, Any]) -> Measure:
    yes_no = question["scale"] == "yes-no"
    scale, points = ((0, 1), ["No", "Yes"]) if yes_no else ((1, len(question["scale"])), question["scale"])
    return Measure(question["name"], f"rating_{question['name']}", scale, question["better"], points)


def describe(rows: pd.DataFrame, measure: Measure) -> dict[str, Any]:
    """Over judgments, as in the paper's Table 6."""
    values = rows[measure.column].astype(float)
    return {
        "n": len(values),
        "median": values.median(),
        "mean": values.mean(),
        "sd": values.std(),
        # Targets in one picture resemble each other too, so the picture is the cluster.
        "interval": stats.crowd_interval(values, rows["image_id"], rows["worker"], measure.scale),
        "counts": {str(v): int(values.eq(v).sum()) for v in range(measure.scale[0], measure.scale[1] + 1)},
        "scale": measure.scale,
        "better": measure.better,
    }


def success_interval(rows: pd.DataFrame, measure: Measure, design: Mapping[str, Any]) -> Interval:
    """For one system's mean of a measure that a quorum decides."""
    first, most = ~rows["stimulus"].duplicated(), measure.scale[1]
    low, high = stats.quorum_interval(
        rows[measure.column][first].astype(float) / most,
        rows["image_id"][first],
        rows[measure.votes].astype(float) / most,
        rows["worker"],
        (design["quorum"], design["judgments"]),
    )
    return low * most, high * most


def alpha(rows: pd.DataFrame, measure: Measure) -> float:
    once = rows[["stimulus", "worker", measure.column]].drop_duplicates(["stimulus", "worker"])
    return stats.krippendorff_alpha(once["stimulus"], once[measure.column].astype(float), measure.level)


def by_target(rows: pd.DataFrame, column: str, systems: Sequence[str]) -> pd.DataFrame:
    """The mean of a column, with a row for each target and a column for each system."""
    means = rows[column].astype(float).groupby([rows["ref_id"], rows["system"]]).mean()
    return means.unstack().reindex(columns=list(systems))


def compare(values: pd.DataFrame, measure: str, test: str) -> list[dict[str, Any]]:
    """Every pair of columns, on the rows that both have. The pairs are one family for Holm's correction."""
    results = []
    for a, b in combinations(values.columns, 2):
        both = values[[a, b]].dropna()
        result = dict.fromkeys(COMPARISON, float("nan")) | {"a": a, "b": b, "measure": measure, "test": test}
        results.append(result | {"n": len(both)} | TESTS[test](*both.to_numpy(dtype=float).T))
    adjusted = stats.holm([result["p"] for result in results])
    return [result | {"p_holm": p} for result, p in zip(results, adjusted, strict=True)]


def compare_judgments(
    rows: pd.DataFrame, measure: Measure, design: Mapping[str, Any], test: str = "paired_t"
) -> list[dict[str, Any]]:
    """As `compare`, on each target's mean, with intervals that allow for the draw of workers too."""
    values = by_target(rows, measure.column, design["systems"])
    rule = (design["quorum"], design["judgments"]) if measure.votes else (1, 1)
    votes = rows[measure.votes or measure.column].to_numpy(dtype=float)
    system, worker = values.columns.get_indexer(pd.Index(rows["system"])), pd.factorize(rows["worker"])[0]
    target, judged = values.index.get_indexer(pd.Index(rows["ref_id"])), values.notna().to_numpy()
    reach = measure.scale[1] - measure.scale[0]
    results = compare(values, measure.name, test)
    for result, (a, b) in zip(results, combinations(range(values.shape[1]), 2), strict=True):
        both = np.isin(system, (a, b)) & judged[target, a] & judged[target, b]
        paired = (result["low"], result["high"])
        wide = stats.crowd_difference(
            paired, votes[both], system[both] == a, target[both], worker[both], rule
        )
        result["low"], result["high"] = np.clip(wide, -reach, reach)
    return results


def _mcnemar(a: NDArray[np.float64], b: NDArray[np.float64]) -> dict[str, Any]:
    if not len(a):
        return {}
    only_a, only_b = int((a > b).sum()), int((b > a).sum())
    low, high = stats.paired_share_interval(only_a, only_b, len(a))
    found = {"difference": (only_a - only_b) / len(a), "low": low, "high": high}
    return found | {"only_a": only_a, "only_b": only_b, "p": stats.mcnemar(only_a, only_b)}


def _paired_t(a: NDArray[np.float64], b: NDArray[np.float64]) -> dict[str, Any]:
    t, p, df, difference, (low, high) = stats.paired_t(a, b)
    if math.isinf(t):
        # Every target differs by the same amount, so t has no spread to go by, and would say p = 0 of two.
        return {"test": "sign", "difference": difference, "p": stats.mcnemar(len(a), 0)}
    if math.isnan(t):
        # No target differs, which does not show that none would.
        low = high = math.nan
    return {"difference": difference, "low": low, "high": high, "t": t, "df": df, "p": p}


TESTS = {"mcnemar": _mcnemar, "paired_t": _paired_t}
