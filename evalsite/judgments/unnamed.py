"""The worker's and the system's columns where the user names none, and when to ask for them."""

import re
from collections.abc import Sequence
from pathlib import Path

from analysis.messages import Option
from evalsite.corpus.readers.headers import bare, places_of, plain
from evalsite.corpus.readers.tables import Row, Sheet
from evalsite.judgments.cells import BLANKS
from evalsite.judgments.numbered import NUMBER, SIDE
from evalsite.judgments.records import Options, UnclearColumn
from evalsite.judgments.surveys import data_rows

WORKERS = ("WorkerId", "worker", "participant", "participant_id", "rater", "annotator")
TOOLS_WORKERS = ("PROLIFIC_PID", "prolific_id", "subject_id", "ResponseId")
"""Prolific's link gives the first, which jsPsych's guide calls `subject_id`. Qualtrics writes the last."""
SYSTEM = re.compile(
    r"(?:input_)?((?:sys|systems?|model|method|team|algorithm|decoder|generator|llm|vlm)(?:_?(?:id|name))?)"
    f"(?:{NUMBER}|{SIDE})"
)


def worker_columns(header: Sequence[str], options: Options) -> list[str]:
    """List the headers that could be the worker's, the usual ones first."""
    if options.worker:
        return [header[at] for at in places_of([options.worker], header)]
    usual, tools = ([header[at] for at in places_of(names, header)] for names in (WORKERS, TOOLS_WORKERS))
    taken = set(map(bare, options.columns))
    return usual + [name for name in tools if bare(name) not in taken]


def require_one_worker(path: Path, sheet: Sheet, candidates: list[str]) -> None:
    """Ask which column is the worker, unless all of them group the rows alike and so give one result."""
    rows = data_rows(sheet)
    ids = [_cells(rows, sheet.header.index(name)) for name in candidates]
    filled = [each for each in ids if any(each)]
    people = set(zip(*filled, strict=True))
    if any(len(set(each)) != len(people) for each in filled) or (filled and not any(ids[0])):
        raise UnclearColumn(
            f"{path}: the columns {' and '.join(candidates)} could each be the worker, and they tell people "
            "apart differently. Say which with ",
            Option("worker"),
            ".",
        )


def require_one_system(path: Path, sheet: Sheet, options: Options) -> None:
    """Ask for the system's column if one that has no other purpose plainly tells systems apart."""
    rows, names = data_rows(sheet), dict[str, set[str]]()
    taken = {bare(name).removeprefix("input") for name in (*options.columns, options.worker)}
    for at, header in enumerate(sheet.header):
        if (match := SYSTEM.fullmatch(plain(header))) and taken.isdisjoint(
            (bare(match[1]), bare(header).removeprefix("input"))
        ):
            names.setdefault(match[1], set()).update(filter(None, _cells(rows, at)))
    if several := [column for column, systems in names.items() if len(systems) > 1]:
        raise UnclearColumn(
            f"{path}: the column {' or '.join(several)} seems to tell systems apart. Name it with ",
            Option("system"),
            ", or pool all rows as one system with ",
            Option("one_system"),
            ".",
        )


def _cells(rows: list[Row], at: int) -> list[str]:
    """Give a column unchecked, since damage in one that is not imported does not matter."""
    cells = (row.cells[at] if at < len(row.cells) else None for row in rows)
    texts = ("" if cell is None else str(cell).strip() for cell in cells)
    return ["" if text.casefold() in BLANKS else text for text in texts]
