"""Describing and comparing systems on one measure, the same way for every kind of study."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import pandas as pd

from analysis import stats
from analysis.stats.agreement import Level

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


def question_measure(question: Mapping[str, Any]) -> Measure:
    scale = (0, 1) if question["scale"] == "yes-no" else (1, len(question["scale"]))
    return Measure(question["name"], f"rating_{question['name']}", scale, question["better"])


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
        "scale": measure.scale,
        "better": measure.better,
    }


def alpha(rows: pd.DataFrame, measure: Measure) -> float:
    once = rows.drop_duplicates(["stimulus", "worker"])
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
        results.append(result | {"n": len(both)} | TESTS[test](both[a], both[b]))
    adjusted = stats.holm([result["p"] for result in results])
    return [result | {"p_holm": p} for result, p in zip(results, adjusted, strict=True)]


def _mcnemar(a: "pd.Series[float]", b: "pd.Series[float]") -> dict[str, Any]:
    if a.empty:
        return {}
    only_a, only_b = int((a > b).sum()), int((b > a).sum())
    low, high = stats.paired_share_interval(only_a, only_b, len(a))
    found = {"difference": (only_a - only_b) / len(a), "low": low, "high": high}
    return found | {"only_a": only_a, "only_b": only_b, "p": stats.mcnemar(only_a, only_b)}


def _paired_t(a: "pd.Series[float]", b: "pd.Series[float]") -> dict[str, Any]:
    t, p, df, difference, (low, high) = stats.paired_t(a, b)
    if math.isinf(t):
        # Every target differs by the same amount, so t has no spread to go by, and would say p = 0 of two.
        return {"test": "sign", "difference": difference, "p": stats.mcnemar(len(a), 0)}
    return {"difference": difference, "low": low, "high": high, "t": t, "df": df, "p": p}


TESTS = {"mcnemar": _mcnemar, "paired_t": _paired_t}
