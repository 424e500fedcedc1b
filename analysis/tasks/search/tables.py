"""The parts of tables that give a share of targets with its interval."""

from collections.abc import Mapping

import pandas as pd

from analysis.studies.common_tables import CROWD_NOTE, bounds
from analysis.studies.measures import Measure, Row, Splits
from analysis.tables import Table, percent, span

Keys = Mapping[str, str]
"""A table's columns for an estimate, each with its key in the report's JSON."""


def estimate_header(first: Measure) -> list[str]:
    return ["n", first.title, "95% interval"]


def estimate_cells(found: Row, first: Measure, keys: Keys) -> tuple[Row, list[str]]:
    """Give an estimate as numbers for `keys` and its bounds, and as cells for `estimate_header`."""
    numbers = {column: found[key] for column, key in keys.items()} | bounds(first.name, found["interval"])
    return numbers, [str(found["n"]), percent(numbers[first.name]), span(*found["interval"], share=True)]


def breakdown_table(splits: Splits, first: Measure, keys: Keys, name: str, heading: str) -> Table:
    data, shown = [], []
    for split, results in splits.items():
        for found in results[name]:
            numbers, cells = estimate_cells(found, first, keys)
            data.append([split, found["group"], found["system"], *numbers.values()])
            shown.append([split, found["group"], found["system"], *cells])
    frame = pd.DataFrame(data, columns=["split", "group", "system", *keys, *bounds(first.name, (0, 1))])
    printed = pd.DataFrame(shown, columns=["Split", heading, "System", *estimate_header(first)])
    notes = [f"n counts targets. Intervals {CROWD_NOTE}, and need at least two pictures."]
    return Table(name, f"{first.title} by {heading.lower()}", frame, printed, 3, notes)
