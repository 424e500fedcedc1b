"""The cells of a CSV, TSV, XLSX or JSON Lines file, row by row, with the row numbers that their user sees."""

import csv
import io
import math
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from evalsite.corpus import limits
from evalsite.corpus.readers.files import parse_json, read_bytes
from evalsite.errors import InputError

DELIMITERS = (",", ";", "\t")
ROWS_ABOVE_HEADER = 30
BRACKETED_TITLE = re.compile(r"""\s*(\[[^\[\]{}\r\n]*\]|\{[^{}"'\r\n]*\})[^\r\n]*[\r\n]\s*[^\s\[{]""")
"""Such as `[2024] outputs` above a table, which starts as JSON does."""
LINE = re.compile(r"[^\r\n]+\r?\n?|\r\n?|\n")
UNCOMPUTED = re.compile(rb'<c r="([A-Z]+[0-9]+)"(?: s="[0-9]+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


class Spoilt(str):
    """A cell that a spreadsheet has made something else of. The text says what."""


class Grid(NamedTuple):
    name: str
    """The delimiter, or the sheet's name."""
    rows: Iterator[tuple[int, list[Any]]]
    is_delimited: bool = False


def grids_in(path: Path) -> Iterator[list[Grid]]:
    """The ways to read a file, in rounds. A later round is for when the earlier ones find no header."""
    content = read_bytes(path)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{path}: this is an old .xls file, or has a password. Save it as XLSX or CSV.")
    if content.startswith(b"PK\x03\x04"):
        yield sheets(path, content)
    elif (text := decoded(path, content)).lstrip().startswith("{") and not BRACKETED_TITLE.match(text):
        yield [_json_lines(path, text)]
    else:
        # A quotation mark in a title need not be closed as a cell's is, so those lines are passed over.
        top = enumerate(islice(LINE.finditer(text), ROWS_ABOVE_HEADER), 1)
        for skipped in chain([0], (number for number, line in top if '"' in line[0])):
            yield [delimited(path, text, delimiter, skipped) for delimiter in DELIMITERS]


def decoded(path: Path, content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f'{path}, line {line}: not UTF-8 text. Save it as "CSV UTF-8", or as XLSX.'
        ) from error


def delimited(path: Path, text: str, delimiter: str, skipped: int = 0) -> Grid:
    def rows() -> Iterator[tuple[int, list[Any]]]:
        csv.field_size_limit(limits.CELL_CHARACTERS)
        # A StringIO would hold four bytes a character, for each delimiter that is tried.
        lines, number = (found[0] for found in islice(LINE.finditer(text), skipped, None)), skipped
        try:
            for number, cells in enumerate(csv.reader(lines, delimiter=delimiter, strict=True), skipped + 1):
                yield number, cells
        except csv.Error as error:
            raise InputError(
                f"{path}, row {number + 1}: a quotation mark is not closed, or a cell is too long ({error}). "
                'Put a cell that has one in quotes, and double it: "the ""big"" one".'
            ) from error

    return Grid(delimiter, rows(), is_delimited=True)


def _json_lines(path: Path, text: str) -> Grid:
    objects = []
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        if line.strip():
            if not isinstance(found := parse_json(f"{path}, row {number}", line), dict):
                raise InputError(f"{path}, row {number}: each line should be one JSON object.")
            objects.append((number, found))
    keys = list(islice(dict.fromkeys(key for _, found in objects for key in found), limits.COLUMNS + 1))
    rows = ((number, [_unless_nan(found.get(key)) for key in keys]) for number, found in objects)
    return Grid("", chain([(0, keys)], rows))


def _unless_nan(value: Any) -> Any:
    """Python writes an empty cell of pandas as NaN."""
    return None if isinstance(value, float) and math.isnan(value) else value


def sheets(path: Path, content: bytes) -> list[Grid]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(member.file_size for member in archive.infolist())
            limits.require_size(path, size, limits.SHEET_BYTES, "unpacked, it is")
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
        return Spoilt(f"the spreadsheet's error {cell.value}")
    if cell.data_type == "d":
        return Spoilt(f"the date {cell.value}")
    if isinstance(cell.value, str):
        return cell.value.replace("_x000D_", "\r")
    return str(cell.value).upper() if cell.data_type == "b" else cell.value
