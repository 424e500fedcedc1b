"""The cells of a CSV, TSV, XLSX or JSON file, row by row, with the row numbers that their user sees."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from evalsite.corpus import limits
from evalsite.corpus.readers.files import decoded, read_bytes
from evalsite.corpus.readers.json_tables import RECORD_LINE, Json, json_in, json_lines, rows_of
from evalsite.corpus.readers.unread_formats import refuse_other_zip, refuse_unread
from evalsite.errors import InputError

DELIMITERS = (",", ";", "\t")
ROWS_ABOVE_HEADER = 30
LINE = re.compile(r"[^\r\n]+\r?\n?|\r\n?|\n")
UNCOMPUTED = re.compile(rb'<c r="([A-Z]+[0-9]+)"(?: s="[0-9]+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')

Content = bytes | str | Json
"""An XLSX file, text with delimiters, or parsed JSON."""


class Spoilt(str):
    """A cell that a spreadsheet has made something else of. The text says what."""

    shown: str
    """The error's code, or the date."""

    def __new__(cls, kind: str, value: object) -> "Spoilt":
        cell = super().__new__(cls, f"{kind} {value}")
        cell.shown = str(value).removesuffix(" 00:00:00")
        return cell


class Grid(NamedTuple):
    name: str
    """The delimiter, or the sheet's name."""
    rows: Iterator[tuple[int, list[Any]]]
    is_delimited: bool = False


def content_of(path: Path, encoding: str | None = None) -> Content:
    """Read a table's file, or refuse it by the name of its format."""
    content = read_bytes(path)
    if content.startswith(b"PK\x03\x04"):
        return content
    refuse_unread(path, content)
    text = decoded(path, content, encoding)
    del content
    return json_in(path, text) or text


def grids_in(path: Path, content: Content) -> Iterator[list[Grid]]:
    """The ways to read a file, in rounds. A later round is for when the earlier ones find no header."""
    if isinstance(content, bytes):
        yield sheets(path, content)
    elif isinstance(content, Json):
        yield [Grid("", rows_of(path, content))]
    else:
        # A quotation mark in a title need not be closed as a cell's is, so those lines are passed over.
        top = [line[0] for line in islice(LINE.finditer(content), ROWS_ABOVE_HEADER)]
        for skipped in chain([0], (number for number, line in enumerate(top, 1) if '"' in line)):
            yield [delimited(path, content, delimiter, skipped) for delimiter in DELIMITERS]
        # Records under a line of something else are JSON Lines, and the error names that line.
        if RECORD_LINE.search("".join(top)):
            yield [Grid("", rows_of(path, json_lines(path, content)))]


def delimited(path: Path, text: str, delimiter: str, skipped: int = 0) -> Grid:
    def rows() -> Iterator[tuple[int, list[Any]]]:
        csv.field_size_limit(limits.CELL_CHARACTERS)
        # A StringIO would hold four bytes a character, for each delimiter that is tried.
        lines, number = (found[0] for found in islice(LINE.finditer(text), skipped, None)), skipped
        reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t")
        try:
            for number, cells in enumerate(reader, skipped + 1):
                yield number, cells
        except csv.Error as error:
            raise InputError(
                f"{path}, row {number + 1}: a quotation mark is not closed, or a cell is too long ({error}). "
                'Put a cell that has one in quotes, and double it: "the ""big"" one".'
            ) from error

    return Grid(delimiter, rows(), is_delimited=True)


def sheets(path: Path, content: bytes) -> list[Grid]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(member.file_size for member in archive.infolist())
            limits.require_size(path, size, limits.SHEET_BYTES, "unpacked, it is")
            refuse_other_zip(path, archive.namelist())
            for name in archive.namelist():
                if "worksheets/" in name and (found := UNCOMPUTED.search(archive.read(name))):
                    raise InputError(
                        f"{path}, cell {found[1].decode()}: it is a formula with no value. If it is text "
                        "that starts with =, save the table as CSV; otherwise save it from a spreadsheet."
                    )
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except InputError:
        raise
    # openpyxl gives no closed list of what a damaged file raises.
    except Exception as error:
        raise InputError(f"{path}: cut short, damaged or not an XLSX file ({error}).") from error
    return [
        Grid(sheet.title, _rows_of(path, sheet))
        for sheet in book.worksheets
        if sheet.sheet_state == "visible"
    ]


def _rows_of(path: Path, sheet: Any) -> Iterator[tuple[int, list[Any]]]:
    # The size that a sheet claims can be wrong, and rows beyond it would be lost.
    sheet.reset_dimensions()
    number = 0
    try:
        for number, cells in enumerate(sheet.iter_rows(), 1):
            yield number, [_value(cell) for cell in cells]
    except Exception as error:
        raise InputError(f"{path}, row {number + 1}: the sheet is damaged ({error}).") from error


def _value(cell: Any) -> Any:
    if cell.value is None:
        return ""
    if cell.data_type == "e":
        return Spoilt("the spreadsheet's error", cell.value)
    if cell.data_type == "d":
        return Spoilt("the date", cell.value)
    if isinstance(cell.value, str):
        return cell.value.replace("_x000D_", "\r")
    return str(cell.value).upper() if cell.data_type == "b" else cell.value
