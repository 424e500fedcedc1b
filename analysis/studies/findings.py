"""Each comparison as a plain sentence."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from analysis.studies.measures import Measure
from analysis.tables import number, p_value

LEVEL = 0.05
UNITS = {"seconds_to_click": " seconds"}


class Finding(NamedTuple):
    split: str
    measure: Measure
    a: str
    b: str
    better: str | None
    """The system that did better, if the study can tell."""
    sentence: str


def is_interim(warnings: Sequence[str]) -> bool:
    return any(warning.startswith("INTERIM") for warning in warnings)


def findings_of(summary: Mapping[str, Any], measures: Sequence[Measure]) -> list[Finding]:
    known = {measure.name: measure for measure in measures}
    crowd = "listeners" if summary["task"] == "game" else "workers"
    start = "So far, on" if is_interim(summary["warnings"]) else "On"
    found = []
    for split, results in summary["splits"].items():
        for row in results["comparisons"]:
            measure = known[row["measure"]]
            better, verdict = _verdict(row, measure, crowd)
            sentence = f"{start} {measure.label.lower()} in {split}, {verdict} ({_evidence(row, measure)})."
            found.append(Finding(split, measure, row["a"], row["b"], better, sentence))
    return found


def _verdict(row: Mapping[str, Any], measure: Measure, crowd: str) -> tuple[str | None, str]:
    a, b = row["a"], row["b"]
    if row["p_holm"] is None or row["p_holm"] >= LEVEL:
        return None, f"this study cannot tell whether {a} or {b} does better"
    ahead, behind = (a, b) if (row["difference"] > 0) == (measure.better == "high") else (b, a)
    if row["low"] is None or row["low"] <= 0 <= row["high"]:
        doubt = f"but this study cannot tell whether it would with other {crowd}"
        return None, f"{ahead} did better than {behind} with these {crowd}, {doubt}"
    return ahead, f"{ahead} did better than {behind}"


def _evidence(row: Mapping[str, Any], measure: Measure) -> str:
    if not row["n"]:
        return "no target can be compared"

    def amount(key: str) -> str:
        value = math.nan if row[key] is None else row[key]
        return number(100 * value, 1) if measure.is_share else number(value)

    unit = " percentage points" if measure.is_share else UNITS.get(measure.name, "")
    interval = "no interval" if row["low"] is None else f"95% interval {amount('low')} to {amount('high')}"
    test = "no test is possible"
    if row["p_holm"] is not None:
        test = f"corrected p = {p_value(row['p_holm'])}".replace("= <", "< ")
    targets = f"{row['n']:,} target{'s' * (row['n'] != 1)}"
    return f"{row['a']} minus {row['b']}: {amount('difference')}{unit}, {interval}, {test}, {targets}"
