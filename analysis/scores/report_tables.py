"""The tables of automatic scores."""

import math
from typing import Any

import pandas as pd

from analysis.scores.measuring import METRICS
from analysis.tables import MISSING, Table, number, p_value

Row = dict[str, Any]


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


def comparison_table(rows: list[Row]) -> Table:
    shown = [
        {"Score": METRICS[row["metric"]], "A": row["a"], "B": row["b"], "n": str(row["n"])}
        | {"A - B": number(row["difference"], 3), "95% interval": _span(row["low"], row["high"])}
        | {"t": number(row["t"]), "p": p_value(row["p"]), "p (Holm)": p_value(row["p_holm"])}
        | {"By picture": p_value(row["p_pictures_holm"])}
        for row in rows
    ]
    notes = [
        "Two-sided paired t-tests on each target's score; Holm's correction covers the pairs of one score.",
        "They take targets as independent. The intervals and By picture (p after Holm) allow for targets that"
        " share a picture: go by these where the two disagree.",
        "BLEU-1 and METEOR pool counts over the corpus, so A - B is not the gap between their corpus scores.",
    ]
    if any(row["test"] == "sign" for row in rows):
        notes.append("Where every target differs by the same amount, p is from the sign test.")
    title = "Pairwise comparisons of automatic scores"
    return Table("score_comparisons", title, pd.DataFrame(rows), pd.DataFrame(shown), 3, notes)


def _span(low: float, high: float) -> str:
    return MISSING if pd.isna(low) else f"[{number(low, 3)}, {number(high, 3)}]"
