"""The tables and the figure that only an extended study has."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from analysis.figures import Chart, estimates
from analysis.studies.common_tables import ESTIMATE, ESTIMATES_NOTE
from analysis.studies.comparison_tables import PAIR, printed
from analysis.studies.comparisons import VERDICT
from analysis.studies.measures import Measure, Splits
from analysis.studies.report import Wave
from analysis.studies.waves.wording import CROWDS, basis_in_words
from analysis.tables import MISSING, Table, gap_span, number

COMPARED = [
    "n counts the targets fully judged for both systems. Shares differ in percentage points.",
    "A pair that rests on one wave has that wave's interval and p, with its corrections.",
    "Any other has a plain 95% interval and no p. Across waves, the two systems had different crowds, and "
    "the interval does not allow for any shift between those.",
]
CHANGES = [
    "The change is this wave's gap minus the earlier wave's, in points for a share. Its interval is at 95% "
    "over the wave's pairs in a split.",
    "The waves disagree if it leaves out 0. Otherwise they agree if both found a gap the same way.",
]


def _numbers(waves: Sequence[int]) -> str:
    return ", ".join(map(str, waves))


def with_waves(main: Table, splits: Splits) -> Table:
    """Add to the main table which waves each row rests on."""
    rows = zip(main.data["split"], main.data["system"], strict=True)
    waves = [_numbers(splits[split]["systems"][system]["waves"]) for split, system in rows]
    shown = main.shown.assign(**{"From waves": [each or MISSING for each in waves]})
    return replace(main, data=main.data.assign(waves=waves), shown=shown)


def comparison_table(splits: Splits, measures: Sequence[Measure]) -> Table | None:
    known = {measure.name: measure for measure in measures}
    rows = [{"split": split} | row for split, results in splits.items() for row in results["comparisons"]]
    if not rows:
        return None
    shown, _ = printed(
        (row, {"Split": row["split"], "Measure": measure.label}, measure.gap_format)
        for row in rows
        for measure in [known[row["measure"]]]
    )
    shown["Basis"] = list(map(basis_in_words, rows))
    data = pd.DataFrame(rows)[["split", "measure", *PAIR, *VERDICT, "basis"]]
    data = data.assign(waves=[_numbers(row["waves"]) for row in rows])
    return Table("comparisons", "Pairwise comparisons over all waves", data, shown, 4, COMPARED)


def replication_table(waves: Sequence[Wave], main: Measure) -> Table | None:
    rows = [{"wave": each.number} | row for each in waves for row in each.replication]
    factor, digits = main.gap_format
    shown = [
        [row["split"], f"{row['wave']} against {row['earlier_wave']}", row["a"], row["b"]]
        + [number(factor * row[key], digits) for key in ("earlier_gap", "gap", "difference")]
        + [gap_span(factor * row["low"], factor * row["high"], digits), row["agreement"]]
        for row in rows
    ]
    header = ["Split", "Wave", "A", "B", "A - B earlier", "A - B", "Change", "Interval", "Agreement"]
    frames = pd.DataFrame(rows), pd.DataFrame(shown, columns=header)
    return Table("replication", f"Replication of {main.title.lower()}", *frames, 4, CHANGES) if rows else None


def waves_chart(waves: Sequence[Wave], splits: Splits, main: Measure) -> Chart:
    """Draw each system's figure in each of its waves, and pooled if that rests on several."""
    sources = {f"wave {each.number}": each.report.summary["splits"] for each in waves} | {"pooled": splits}
    systems = list(next(iter(splits.values()))["systems"])
    is_pooled = {s: any(len(own["systems"][s]["waves"]) > 1 for own in splits.values()) for s in systems}
    rows = [
        (split, f"{system}, {source}", row["n"], row["value"], *row["interval"])
        for split in splits
        for system in systems
        for source, theirs in sources.items()
        for row in theirs[split]["ranking"]
        if row["system"] == system and (source != "pooled" or is_pooled[system])
    ]
    data = pd.DataFrame(rows, columns=ESTIMATE).astype(dict.fromkeys(ESTIMATE[3:], float))
    scale = None if main.is_share else main.scale
    return estimates(data, name="waves", title=main.label, scale=scale, notes=[ESTIMATES_NOTE, CROWDS])
