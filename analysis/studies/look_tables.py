"""A study's stored decisions as a table, and as a figure of each estimate against its boundaries."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from analysis import figures
from analysis.studies.measures import Measure, Row
from analysis.tables import MISSING, Table, number

PAIR = ["split", "a", "b"]
NUMBERS = ["difference", "margin", "futility_margin", "p_nominal", "p_nominal_holm"]
OUTCOMES = {"continue": "Go on", "difference": "A difference", "futility": "Cannot tell"}
STORED = "The numbers are those that were stored at each look."
RULE = (
    "A pair differs if its gap is beyond the outer boundary, and is given up if it is within the inner one. "
    "The study goes on while any pair is neither."
)


def _pairs(sequential: Row | None, main: Measure) -> pd.DataFrame:
    """Give a row for each look and pair, with today's gap and outcome if a look's judgments have changed."""
    rows = []
    for look in sequential["history"] if sequential else []:
        facts = {key: look[key] for key in ("judgments", "threshold", "futility_threshold", "outcome")}
        for place, pair in enumerate(look["comparisons"]):
            row = {"look": look["look"], "measure": main.name} | {k: pair[k] for k in (*PAIR, "n", *NUMBERS)}
            if today := look["today"]:
                row |= {"today_difference": today["comparisons"][place]["difference"]}
                row |= {"today_outcome": today["outcome"], "today_same": today["same"]}
            rows.append(row | facts)
    data = pd.DataFrame(rows)
    return data.astype({name: float for name in (*NUMBERS, "today_difference") if name in data})


def looks_table(sequential: Row | None, main: Measure) -> Table | None:
    if (data := _pairs(sequential, main)).empty:
        return None
    factor, digits = main.gap_format

    def gap(value: float) -> str:
        return number(factor * value, digits)

    def boundary(value: float) -> str:
        return f"\N{PLUS-MINUS SIGN}{gap(value)}" if value > 0 else MISSING

    shown = []
    for row in data.to_dict("records"):
        cells = {"Split": row["split"], "A": row["a"], "B": row["b"], "Look": str(row["look"])}
        cells |= {
            "n": str(row["n"]),
            "A - B": gap(row["difference"]),
            "Differs beyond": boundary(row["margin"]),
        }
        cells |= {"Given up within": boundary(row["futility_margin"]), "Decision": OUTCOMES[row["outcome"]]}
        if "today_outcome" in row:
            cells |= {"A - B today": gap(row["today_difference"]), "Decision today": _today(row)}
        shown.append(cells)
    notes = [f"n counts targets. {STORED} The decision is the whole study's.", RULE]
    notes += ["Shares differ in percentage points."] * main.is_share
    notes += ["Today's are given where exclusions or erasures have changed a look's judgments."] * (
        "today_outcome" in data
    )
    frame = pd.DataFrame(shown)
    # Each pair's looks follow one another.
    order = data.groupby(PAIR, sort=False).ngroup().argsort(kind="stable")
    data, frame = (each.iloc[order].reset_index(drop=True) for each in (data, frame))
    return Table("looks", f"Looks at {main.title.lower()}", data, frame, 4, notes)


def _today(row: Mapping[Any, Any]) -> str:
    if pd.isna(outcome := row["today_outcome"]):
        return MISSING
    return "The same" if row["today_same"] else f"Other: {OUTCOMES[str(outcome)].lower()}"


def looks_chart(sequential: Row | None, main: Measure) -> figures.Chart | None:
    if not sequential or (data := _pairs(sequential, main)).empty:
        return None
    factor, lengths = main.gap_format[0], ["difference", "margin", "futility_margin"]
    return figures.boundaries(
        data[[*PAIR, "look"]].join(factor * data[lengths]),
        title=f"{main.label} at each look",
        looks=sequential["looks"],
        unit="percentage points" if main.is_share else main.unit or "points of the scale",
        notes=[RULE, STORED],
    )
