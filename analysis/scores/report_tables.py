"""The tables of automatic scores."""

import math
from typing import Any

import pandas as pd

from analysis.scores.measurements import METRICS
from analysis.studies.comparison_tables import AGREEMENT, CLASSICAL, CLASSICAL_NOTES, VERDICT, classical_cells
from analysis.tables import MISSING, Table, gap_span, number, p_value

Row = dict[str, Any]

POOLED = "BLEU-1 and METEOR pool counts over the corpus, so A - B is not the gap between their corpus scores."
COMPARISON_NOTES = [
    "The test is a two-sided paired t-test of targets' scores, clustered by picture and allowing for skew.",
    "There is none with a single picture, or if no target differs.",
    "Holm's correction, of p and the interval alike, covers the pairs of one score.",
    AGREEMENT,
    POOLED,
]


def score_table(systems: dict[str, Row], dataset: str, split: str) -> Table:
    has_sets = any(found["set_size"][1] > 1 for found in systems.values())
    data, shown, remarks = [], [], []
    for name, found in systems.items():
        row = {"split": split, "system": name, "decoder": found["decoder"], "n": found["n"]}
        cells = {"System": name, "n": str(found["n"])}
        if has_sets:
            cells["Set size"] = " to ".join(map(str, sorted(set(found["set_size"]))))
        for metric, title in METRICS.items():
            low, high = found["intervals"][metric] or (math.nan, math.nan)
            row |= {metric: found[metric], f"{metric}_low": low, f"{metric}_high": high}
            if has_sets or metric != "self_cider":
                cells[title] = number(found[metric], 3) + ("" if pd.isna(low) else f" {_span(low, high)}")
        data.append(row | {"self_cider_n": found["self_cider_n"], "empty": found["empty"]})
        shown.append(cells)
        if found["empty"]:
            remarks.append(f"Expressions of {name} that have no word, and score 0: {found['empty']:,}.")
        if found["set_size"][1] > 1 and (undefined := found["n"] - found["self_cider_n"]):
            remarks.append(f"Sets of {name} whose Self-CIDEr is undefined, and left out: {undefined:,}.")
    notes = [
        "n counts targets. Brackets hold 95% intervals that allow for the draw of pictures.",
        "CIDEr is CIDEr-D, with document frequencies from these targets' references.",
    ]
    if has_sets:
        notes.append("A set's members share their target's weight. Self-CIDEr is its diversity, from 0 to 1.")
    title = f"Automatic scores on {dataset} {split}"
    return Table("scores", title, pd.DataFrame(data), pd.DataFrame(shown), 1, notes + remarks)


def comparison_tables(rows: list[Row]) -> list[Table]:
    """The verdicts, and the classical tests for the export."""
    if not rows:
        return []
    data, pair = pd.DataFrame(rows), ["metric", "a", "b", "n", "difference"]
    header = ["Score", "A", "B", "n", "A - B"]
    cells = [[METRICS[r["metric"]], r["a"], r["b"], str(r["n"]), number(r["difference"], 3)] for r in rows]
    verdicts = pd.DataFrame(
        [
            [*own, gap_span(r["low"], r["high"], 3), p_value(r["p_holm"])]
            for own, r in zip(cells, rows, strict=True)
        ],
        columns=[*header, "95% interval", "p"],
    )
    tests = pd.DataFrame(
        [[*own, *classical_cells(row)] for own, row in zip(cells, rows, strict=True)],
        columns=[*header, "Test", "p", "p (Holm)"],
    )
    title, classical = "Pairwise comparisons of automatic scores", [*pair, *CLASSICAL]
    return [
        Table("score_comparisons", title, data[[*pair, *VERDICT]], verdicts, 3, COMPARISON_NOTES),
        Table(
            "score_classical_tests",
            "Classical tests of automatic scores",
            data.filter(classical),
            tests,
            3,
            [*CLASSICAL_NOTES, POOLED],
            export_only=True,
        ),
    ]


def _span(low: float, high: float) -> str:
    return MISSING if pd.isna(low) else f"[{number(low, 3)}, {number(high, 3)}]"
