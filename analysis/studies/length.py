"""Adding each system's mean length to a finished report."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from analysis.length import length_entry, length_heading
from analysis.studies.measures import Row
from analysis.studies.report import Report
from analysis.tables import Table, jsonable, number

Lengths = Mapping[tuple[str, str], Row]
"""By split and system."""


def with_lengths(report: Report, rows: pd.DataFrame, texts: Sequence[str] = ("text",)) -> Report:
    """Put `length` into each system's entry, and into the main table.

    `rows` has a row for each target and system, with its `split`, its `system` and that system's `texts`.
    """
    said = defaultdict[tuple[str, str], list[str]](list)
    for split, system, *own in zip(
        *(rows[name].tolist() for name in ("split", "system", *texts)), strict=True
    ):
        said[split, system] += own
    splits = report.summary["splits"]
    lengths = {
        (split, name): length_entry(said[split, name])
        for split in splits
        for name in splits[split]["systems"]
    }
    return with_entries(report, lengths)


def with_entries(report: Report, lengths: Lengths) -> Report:
    """Do as `with_lengths` does, with lengths that are already known."""
    if not lengths:
        return report
    for (split, name), entry in lengths.items():
        report.summary["splits"][split]["systems"][name] |= jsonable(entry)
    main = report.shown_tables[0]
    return replace(report, tables=report.tables | {main.name: _with_column(main, lengths)})


def _with_column(table: Table, lengths: Lengths) -> Table:
    """Add the column to a table whose rows are each of one split and system."""
    header, note = length_heading([each["length_unit"] for each in lengths.values()])
    values = [lengths[key]["length"] for key in zip(table.data["split"], table.data["system"], strict=True)]
    shown = table.shown.copy()
    # A question may have the same title.
    shown.insert(
        shown.shape[1],
        f"Mean {header.lower()}" if header in shown else header,
        [number(each, 1) for each in values],
    )
    return replace(
        table,
        data=table.data.assign(length=values),
        shown=shown,
        notes=[*table.notes[:1], note, *table.notes[1:]],
    )
