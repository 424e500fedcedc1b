"""What each row of a user's own table says."""

import math
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from analysis.messages import Option
from evalsite.corpus.readers.boxes import Numbers
from evalsite.corpus.readers.expression_cells import is_meant, refuse_list_as_text
from evalsite.corpus.readers.own_columns import BOX_COLUMNS, box_columns, columns_read, read_sheet
from evalsite.corpus.readers.tables import NUMBER, Row, Sheet
from evalsite.corpus.records import LAYOUTS, ReadOptions
from evalsite.errors import InputError

BOXES = Option("boxes")


class Entry(NamedTuple):
    row: Row
    picture: str
    numbers: Numbers
    expressions: list[str]


def read_entries(path: Path, options: ReadOptions) -> tuple[list[Entry], str, Sheet, dict[str, list[str]]]:
    """Give the rows, the convention of their boxes, the table, and the columns read for each field."""
    sheet = read_sheet(path, options)
    columns = box_columns(path, sheet)
    convention = convention_of(path, columns, options.boxes)
    text = sheet.column("expression")
    entries = [
        Entry(row, _picture(row), box_numbers(row, columns, convention), _expressions(row, text, options))
        for row in sheet.rows
    ]
    return entries, convention, sheet, columns_read(sheet, columns)


def convention_of(path: Path, columns: tuple[str, ...], given: str | None) -> str:
    """Say how the boxes in these columns are written, or ask."""
    if convention := given or BOX_COLUMNS.get(columns):
        return convention
    choices = "; ".join(f"{name} ({words})" for name, words in LAYOUTS.items())
    raise InputError(
        f"{path}: the header ({', '.join(columns)}) does not say how a box is written. Say it with ",
        BOXES,
        f": {choices}.",
    )


def _picture(row: Row) -> str:
    name = row.text("picture").strip().replace("\\", "/").removeprefix("./")
    if not name:
        raise row.fault("picture is empty")
    return name


def _without_percent_signs(row: Row, columns: tuple[str, ...], convention: str) -> Row:
    signed = {row.columns[name] for name in columns if "%" in str(row.raw(name))}
    if signed and "percent" not in convention:
        raise row.fault("the box is in percent. Say so with ", BOXES, f" {convention.split('-')[0]}-percent")
    cells = [str(cell).replace("%", "") if at in signed else cell for at, cell in enumerate(row.cells)]
    return replace(row, cells=cells) if signed else row


def box_numbers(row: Row, columns: tuple[str, ...], convention: str) -> Numbers:
    row = _without_percent_signs(row, columns, convention)
    if len(columns) == 4:
        a, b, c, d = map(row.value, columns)
        return a, b, c, d
    cell = row.raw("box")
    text = str(cell).strip().strip("[]()")
    parts = list(map(str, cell)) if isinstance(cell, list) else re.findall(r"[^\s,;]+", text[:400])
    if len(parts) == 4 and all(NUMBER.fullmatch(part) and "," not in part for part in parts):
        a, b, c, d = map(float, parts)
        if math.isfinite(a + b + c + d):
            return a, b, c, d
    raise row.fault(f"{columns[0]} should be four numbers, such as [10, 20, 30.5, 40] (found {text[:60]!r})")


def _expressions(row: Row, column: str, options: ReadOptions) -> list[str]:
    # A nested column is empty where the field above it is a longer list, and the box would be a distractor.
    if not row.has("expression") and isinstance(above := row.raw(column.rpartition(".")[0]), list) and above:
        raise row.fault(f"{column} is in a list of several objects. Write the expressions as a list of texts")
    cell = row.raw("expression")
    refuse_list_as_text(row, cell)
    # pandas writes an empty list so.
    items = cell if isinstance(cell, list) else [] if cell == "[]" else [cell]
    texts = (replace(row, columns={"expression": 0}, cells=[item]).text("expression") for item in items)
    return [
        text for text in map(str.strip, texts) if text and is_meant(text, options.placeholders, row.fault)
    ]
