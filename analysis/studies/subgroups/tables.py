"""The two tables of a breakdown: systems' estimates, and pairs' gaps."""

import pandas as pd

from analysis.studies.common_tables import ESTIMATES_NOTE
from analysis.studies.comparison_tables import AGREEMENT, LOOKS_NOTE
from analysis.studies.measures import Measure, Row
from analysis.studies.subgroups.results import FEWEST
from analysis.tables import MISSING, Table, gap_span, number, p_value, span

BUILT_IN_NOTES = {
    "distractors": "Distractors are the picture's other objects of the target's category.",
    "target_size": "Size is the target's box, in percent of its picture.",
}
BINNED = "The column's numbers are cut at their quartiles."
OF_WAVES = (
    "Each wave is corrected by itself. Gaps that are pooled over waves are estimates with no verdict, since "
    "the study was extended after results were seen."
)
NOT_A_CONTRAST = "A gap that is clear in one group and not in another does not show that the groups differ."


def _labels(row: Row, has_waves: bool) -> Row:
    split = (
        f"{row['split']}, " + (f"wave {row['wave']}" if row["wave"] else "pooled")
        if has_waves
        else row["split"]
    )
    return {"Split": split, "Group": row["group"]}


def _data(rows: list[Row], columns: list[str], has_waves: bool) -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=["wave", "split", "group", *columns])
    return frame.astype({"wave": "Int64"}) if has_waves else frame.drop(columns="wave")


def estimates_table(found: Row, measure: Measure, has_waves: bool) -> Table:
    rows, name = found["estimates"], found["column"]
    shown = [
        _labels(row, has_waves)
        | {"System": row["system"], "n": str(row["n"]), "Estimate": measure.printed(row["value"])}
        | {"95% interval": span(*row["interval"], share=measure.is_share)}
        for row in rows
    ]
    flat = [row | dict(zip(("low", "high"), row["interval"], strict=True)) for row in rows]
    notes = [ESTIMATES_NOTE, "Each holds by itself, and is not corrected.", *[BINNED] * found["binned"]]
    notes += [BUILT_IN_NOTES[name]] if name in BUILT_IN_NOTES else []
    data = _data(flat, ["system", "n", "value", "low", "high"], has_waves)
    printed = pd.DataFrame(shown, columns=["Split", "Group", "System", "n", "Estimate", "95% interval"])
    return Table("subgroups", f"{measure.label} by {name}", data, printed, 3, notes)


def gaps_table(found: Row, measure: Measure, has_waves: bool, has_looks: bool) -> Table:
    rows, (factor, digits) = found["comparisons"], measure.gap_format
    verdict = "Clearly higher" if measure.better == "neither" else "Clearly ahead"
    shown = [
        _labels(row, has_waves)
        | {
            "A": row["a"],
            "B": row["b"],
            "n": str(row["n"]),
            "A - B": number(factor * row["difference"], digits),
        }
        | {"95% interval": gap_span(factor * row["low"], factor * row["high"], digits)}
        | {"p": p_value(row["p_holm"]), verdict: row["ahead"] or MISSING}
        for row in rows
    ]
    notes = [
        "n counts the targets fully judged for both systems."
        + " Gaps are in percentage points." * measure.is_share,
        "Holm's correction, of p and the interval alike, covers every pair in every group and split.",
        AGREEMENT,
        f"A pair is tested only where it has {FEWEST} targets.",
        NOT_A_CONTRAST,
        *[LOOKS_NOTE.replace("For every measure, the", "The")] * has_looks,
        *[OF_WAVES] * has_waves,
    ]
    columns = ["a", "b", "n", "difference", "low", "high", "confidence", "p", "p_holm", "ahead"]
    title = f"Gaps in {measure.title.lower()} by {found['column']}"
    return Table(
        "subgroup_comparisons", title, _data(rows, columns, has_waves), pd.DataFrame(shown), 4, notes
    )
