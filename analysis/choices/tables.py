"""The tables and the figure of choices between systems."""

import math
from collections.abc import Sequence

import pandas as pd

from analysis.choices import PREFERENCE
from analysis.choices.biases import BIASES
from analysis.figures import Chart, share_bars
from analysis.studies.common_tables import CROWD_NOTE, bounds
from analysis.studies.measures import Splits
from analysis.tables import Table, number, percent, span

COUNTS = ("wins", "ties", "losses")
MODEL = (
    "Strength is in log-odds, from a Bradley-Terry model in which a tie is half a win. Preference is a "
    f"system's mean chance against the others by that model. The 95% intervals {CROWD_NOTE}."
)
NO_FIT = (
    "Where some systems always won against the rest, or never met them, no strength is finite. Preference is "
    "then the plain share of wins."
)
GAP = "The gap between two systems is A's share of wins minus B's, out of all their choices and ties."


def results_table(splits: Splits, title: str, notes: Sequence[str]) -> Table:
    data, shown = [], []
    for split, results in splits.items():
        for system, found in results["bradley_terry"].items():
            data.append(
                {"split": split, "system": system, "n": found["n"]}
                | {"preference": found["preference"], **bounds("preference", found["interval"])}
                | {"strength": found["strength"], **bounds("strength", found["strength_interval"])}
                | {key: found[key] for key in COUNTS}
            )
            shown.append(
                {"Split": split, "System": system, "n": str(found["n"])}
                | {"Preference": percent(found["preference"])}
                | {"95% interval": span(*found["interval"], share=True)}
                | {"Strength": number(found["strength"])}
                | {"Strength interval": span(*found["strength_interval"])}
                | {key.capitalize(): str(found[key]) for key in COUNTS}
            )
    lacks_fit = any(row["n"] and math.isnan(row["strength"]) for row in data)
    return Table(
        "results", title, pd.DataFrame(data), pd.DataFrame(shown), 2, [*notes, MODEL, *[NO_FIT] * lacks_fit]
    )


def pairs_table(splits: Splits) -> Table:
    headers = {"split": "Split", "a": "A", "b": "B", "n": "n", "wins_a": "A chosen", "wins_b": "B chosen"}
    headers |= {"ties": "Ties", "identical": "Of those, identical texts"}
    data = pd.DataFrame(
        [
            {"split": split} | row
            for split, results in splits.items()
            for row in results["comparisons"]
            if row["measure"] == PREFERENCE.name
        ],
        columns=list(headers),
    )
    notes = ["n counts targets, and the other columns count judgments.", GAP]
    return Table("head_to_head", "Head to head", data, data.astype(str).rename(columns=headers), 3, notes)


def bias_parts(splits: Splits, notes: Sequence[str]) -> tuple[Table, Chart]:
    data = pd.DataFrame(
        [
            (split, name, results[name]["n"], results[name]["share"], *results[name]["interval"])
            for split, results in splits.items()
            for name in BIASES
            if name in results
        ],
        columns=["split", "bias", "n", "estimate", "low", "high"],
    )
    shown = pd.DataFrame(
        [
            (split, BIASES[name], str(n), percent(share), span(low, high, share=True))
            for split, name, n, share, low, high in data.itertuples(index=False)
        ],
        columns=["Split", "Description", "n", "Chosen", "95% interval"],
    )
    title = "What else the choices follow"
    notes = [f"n counts choices that are no tie, and 50% means no leaning. Intervals {CROWD_NOTE}.", *notes]
    bars = data.assign(panel="", level=shown["Description"], system=data["split"])
    chart = share_bars("biases", title, bars, axis="Share of the choices", notes=notes)
    return Table("biases", title, data, shown, 2, notes), chart
