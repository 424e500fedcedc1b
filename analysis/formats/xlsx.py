"""A workbook: the unrounded numbers on one sheet, and the table as a paper prints it on another."""

import io
import math
import textwrap
from datetime import UTC, datetime
from numbers import Real
from typing import Any

import pandas as pd

from analysis.formats.text import code_point
from analysis.tables import Table

# Excel wants a creation date, and today's would make every export differ.
CREATED = datetime(2000, 1, 1, tzinfo=UTC)
WIDEST = 50
LINE_HEIGHT = 15
# XML cannot hold these. Tabs and line breaks are fine in a cell.
UNWRITABLE = {code: code_point(chr(code)) for code in {*range(32), 0xFFFE, 0xFFFF} - {9, 10}}


def to_xlsx(table: Table) -> bytes:
    from xlsxwriter import Workbook

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"created": CREATED})
        _sheet(book, "Numbers", table, table.data, right_from=table.data.shape[1])
        _sheet(book, "As printed", table, table.shown, right_from=table.right_from)
    return file.getvalue()


def _sheet(book: Any, name: str, table: Table, frame: pd.DataFrame, right_from: int) -> None:
    sheet = book.add_worksheet(name)
    top = len(table.warnings) + 1
    widths = []
    for column, (heading, series) in enumerate(frame.items()):
        values = series.tolist()
        numbers = [value for value in values if _is_number(value)]
        digits = 0 if all(value == int(value) for value in numbers) else 3
        align = {"align": "right" if numbers or column >= right_from else "left", "valign": "top"}
        texts = [f"{value:.{digits}f}" if _is_number(value) else str(value) for value in [heading, *values]]
        widths.append(min(WIDEST, max(*map(len, texts), 8 if digits else 4) + 2))
        sheet.set_column(column, column, widths[-1])
        _write(sheet, top, column, str(heading), book.add_format(align | {"bold": True, "bottom": 1}))
        usual = book.add_format(align | {"num_format": "0.000" if digits else "0", "text_wrap": True})
        tiny = book.add_format(align | {"num_format": "0.0E+00"})
        for row, value in enumerate(values, top + 1):
            # A small p-value must not look like zero.
            _write(sheet, row, column, value, tiny if _is_number(value) and 0 < abs(value) < 0.001 else usual)

    span, room = _span(widths)
    below = [*table.notes, *([f"Signature: {table.signature}"] if table.signature else [])]
    paragraphs: list[tuple[int, str, dict[str, object]]] = [(0, table.title, {"bold": True})]
    warning = {"bold": True, "font_color": "#8A2500", "bg_color": "#FFF1E0"}
    paragraphs += [(row, text, warning) for row, text in enumerate(table.warnings, 1)]
    paragraphs += [(row, text, {}) for row, text in enumerate(below, top + len(frame) + 2)]
    for row, text, look in paragraphs:
        style = book.add_format(look | {"text_wrap": True, "valign": "top"})
        sheet.merge_range(row, 0, row, span - 1, "", style)
        _write(sheet, row, 0, text, style)
        # Excel does not fit a row's height to merged cells.
        sheet.set_row(row, LINE_HEIGHT * max(1, len(textwrap.wrap(text, int(0.9 * room)))))
    sheet.freeze_panes(top + 1, 0)
    sheet.repeat_rows(0, top)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})


def _span(widths: list[int]) -> tuple[int, int]:
    """Say how many columns make a comfortable line of text, and how many characters that is."""
    count = room = 0
    while room < 90:
        room += widths[count] if count < len(widths) else 8
        count += 1
    return count, room


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _write(sheet: Any, row: int, column: int, value: Any, style: Any) -> None:
    if _is_number(value):
        sheet.write_number(row, column, value, style)
    elif isinstance(value, bool):
        sheet.write_boolean(row, column, value, style)
    elif pd.isna(value) is not True:
        text = str(value).replace("\r\n", "\n").translate(UNWRITABLE)
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter takes such a string for its own rich-text XML, unless it is given in pieces.
            sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
        else:
            sheet.write_string(row, column, text, style)
