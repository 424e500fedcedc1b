"""A file's first judgments as they will be stored, to be checked before the import."""

from pathlib import Path
from typing import NamedTuple

from analysis.imported.record import Imported
from evalsite.judgments.messages import columns_read, counts_in
from evalsite.judgments.records import Options
from evalsite.judgments.store import content_for, earlier_import


class Preview(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    """Workers are pseudonyms here."""
    counts: str
    columns: str
    warnings: list[str]
    notes: list[str]


def preview_judgments(
    path: Path, options: Options, *, name: str, replace: bool = False, count: int = 5
) -> Preview:
    """Read a file as its import would, with the same errors, and store nothing."""
    content = content_for(name, path, options)
    earlier_import(name, content, replace=replace)
    facts, judgments, columns = content
    record = Imported(name, "", facts, judgments)
    keys = ["split"] * (facts["counts"]["splits"] > 1) + [
        "item",
        "system",
        *["opponent"] * record.has_choices,
        "worker",
    ]
    names = [measure.name for measure in record.measures]
    rows = [
        [each[key] or "" for key in keys] + [_shown(each["ratings"].get(rating)) for rating in names]
        for each in judgments[:count]
    ]
    return Preview(
        keys + names, rows, counts_in(record), columns_read(columns), record.doubts(), record.notes()
    )


def _shown(value: float | None) -> str:
    return "" if value is None else f"{value:g}"
