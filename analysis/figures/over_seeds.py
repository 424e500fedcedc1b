"""Charts of means over seeds along a number, which `curves` draws."""

from collections.abc import Sequence

import pandas as pd

from analysis.figures import Chart
from analysis.tables import number


def over_seeds(
    name: str, title: str, data: pd.DataFrame, notes: list[str], *, from_zero: bool = False
) -> Chart:
    """Chart estimate, low and high against x, by panel and line, with a row for each x_label and y_label.

    `low` and `high` are the lowest and the highest seed's values, and `seeds` counts the seeds.
    """
    ends = []
    for (y_label, panel, line, x_label), rows in data.groupby(
        ["y_label", "panel", "line", "x_label"], sort=False
    ):
        ordered = rows.sort_values("x").iloc[[0, -1]].drop_duplicates("x").to_dict("records")
        values = " and ".join(f"{number(row['estimate'], 3)} at {row['x']:g}" for row in ordered)
        ends.append(f"{y_label} of {line} on {panel}, by {str(x_label).lower()}: {values}.")
    alt = " ".join([f"{title}, as lines. The table of the same title has every number.", *ends])
    notes = [seeds_note(list(data["seeds"])), *notes]
    return Chart(name, title, data, notes, alt=alt, kind="curves", options={"from_zero": from_zero})


def seeds_note(counts: Sequence[int]) -> str:
    least, most = min(counts), max(counts)
    if most == 1:
        return "Each point is a single run, so the luck of training is not shown."
    seeds = f"{most}" if least == most else f"{least} to {most}"
    return f"Points are means over {seeds} seeds, and bars run from the lowest seed to the highest."
