"""A table as people save it: CSV, TSV, XLSX, JSON Lines or a JSON list, told apart by content."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from analysis.messages import Part
from evalsite.corpus.readers import grids
from evalsite.corpus.readers.headers import Names, columns_of, find_header, plain
from evalsite.corpus.readers.rows import FLOAT_ID, storable
from evalsite.errors import InputError

NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]{1,3})?")
DECIMAL_COMMA = re.compile(r"\s*[+-]?[0-9]+,[0-9]+\s*")
THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")

SHEET_ERROR = re.compile(
    r"#(N/[ABD]|NV|N/A N/A|GETTING_DATA|#{2,}|[¡¿]?(DIV/0|[^\W\d_a-z]{3,12})[!?])|Err:[57][0-9]{2}"
)
"""As spreadsheets write them to CSV, in any language: `#N/A`, `#REF!`, `#WERT!`, `#¿NOMBRE?`."""
EMPTY = frozenset(["{}", "<NA>", "\\N", "NaN", "NULL"])
"""What MTurk, pandas and databases write for an empty cell."""
EMPTY_UNLESS_TEXT = frozenset(["", "NA", "N/A", "n/a", "nan", "null", "None", "undefined"])
"""These are empty too, but somebody could have typed them as an expression."""


@dataclass(frozen=True, slots=True)
class Row:
    """Its methods take a field or a column's header, and raise an error that names the file and the row."""

    path: Path
    number: int
    columns: Mapping[str, int]
    """By field, and by header, plain or as written."""
    cells: Sequence[Any]
    decimal_commas: bool = False
    """Whether a comma in a number can only be a decimal one."""
    thousands_dots: bool = False
    """Whether a dot may not be."""
    literal: bool = False
    """Whether the format says that text is text, even where it looks like a placeholder or an error."""

    def fault(self, *cause: Part) -> InputError:
        return InputError(f"{self.path}, row {self.number}: ", *cause, ".")

    def raw(self, field: str) -> Any:
        """Empty text if there is no such cell, or a placeholder such as `{}`. In JSON, any value."""
        at = self.columns[field] if field in self.columns else self.columns.get(plain(field))
        value = self.cells[at] if at is not None and at < len(self.cells) else ""
        if isinstance(value, grids.Spoilt):
            raise self.fault(f"{field} is {value}. Format the column as text, and type it again")
        if not isinstance(value, str) or self.literal:
            return "" if value is None else value
        if SHEET_ERROR.fullmatch(cell := value.strip()):
            raise self.fault(f"{field} is the spreadsheet's error {cell}. Mend the cell, or remove the row")
        return "" if cell in EMPTY else value

    def has(self, field: str) -> bool:
        """Whether the cell holds anything but a placeholder for nothing, such as `NA`."""
        value = self.raw(field)
        return not isinstance(value, str) or value.strip() not in EMPTY_UNLESS_TEXT

    def text(self, field: str) -> str:
        """As typed, even where it looks like a number or a missing value."""
        value = self.raw(field)
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise self.fault(f"{field} should be text")
        try:
            return storable(
                str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
            )
        except ValueError as error:
            raise self.fault(f"{field} {error}") from error

    def id(self, field: str) -> str:
        """Never empty. `47.0` is 47."""
        text, value = self.text(field).strip(), self.raw(field)
        if not text:
            raise self.fault(f"{field} is empty")
        if text in EMPTY_UNLESS_TEXT and not self.literal:
            raise self.fault(f"{field} is {text}, which stands for an empty cell. Fill it in, or rename it")
        if re.fullmatch(r"[0-9]([.,][0-9]+)?E\+[0-9]{2}", text) or (
            isinstance(value, float) and abs(value) >= 1e15
        ):
            raise self.fault(f"{field} is {text}: a spreadsheet has rounded it. Format the column as text")
        return FLOAT_ID.sub(r"\1", text)

    def value(self, field: str) -> float:
        """A finite number, with a decimal point or comma."""
        text = self.text(field).strip()
        if self.thousands_dots and THOUSANDS.fullmatch(text.replace(".", ",")) and "." in text:
            raise self.fault(
                f"{field} is {text}, which could be thousands or decimals. Write it without a dot"
            )
        if THOUSANDS.fullmatch(text) and not self.decimal_commas:
            raise self.fault(
                f"{field} is {text}, which could be thousands or decimals. Write it without a comma"
            )
        if not NUMBER.fullmatch(text) or not math.isfinite(number := float(text.replace(",", "."))):
            raise self.fault(f"{field} should be a number (found {text[:40]!r})")
        return number


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    """As written."""
    fields: dict[str, str]
    """For each field that was found, the plain header of its column."""
    rows: list[Row]
    """Never empty, and without empty rows."""

    def column(self, field: str) -> str:
        """Give the header, as written, of the column that was read for a field."""
        return self.header[self.rows[0].columns[field]]


def read_table(
    path: Path, required: Names, optional: Names | None = None, encoding: str | None = None
) -> Sheet:
    """Read a table. The header is the first row that has a column for every required field."""
    return sheet_of(path, grids.content_of(path, encoding), required, optional)


def sheet_of(path: Path, content: grids.Content, required: Names, optional: Names | None = None) -> Sheet:
    """Find the table in a file that is already read, for a caller who tries several headers."""
    grid, header = find_header(path, grids.grids_in(path, content), required)
    columns, fields = columns_of(path, header, {**required, **(optional or {})})
    filled = _without_index([row for row in grid.rows if not all(map(_is_blank, row[1]))], len(header))
    if not filled:
        raise InputError(f"{path}: there is a header, but no row under it.")
    european = grid.is_delimited and grid.name == ";"
    dots = european and any(DECIMAL_COMMA.fullmatch(cell) for _, cells in filled for cell in cells)
    rows = [Row(path, number, columns, cells, european, dots) for number, cells in filled]
    # In a sheet, a cell beyond the header is a note in the margin.
    if grid.is_delimited:
        _require_whole(rows, len(header), max((columns[field] for field in required), default=0))
        if grid.name == "\t":
            _refuse_swallowed_rows(rows)
    return Sheet([str(name) for name in header], fields, rows)


def _is_blank(cell: Any) -> bool:
    return isinstance(cell, str) and not cell.strip()


def _without_index(rows: list[tuple[int, list[Any]]], width: int) -> list[tuple[int, list[Any]]]:
    """R numbers the rows in a first column, for which the header has no cell."""
    is_indexed = len(rows) > 2 and all(
        len(cells) == width + 1 and cells[0] == str(n) and str(cells[1]).isdecimal()
        for n, (_, cells) in enumerate(rows, 1)
    )
    return [(number, cells[1:]) for number, cells in rows] if is_indexed else rows


def _require_whole(rows: list[Row], width: int, last_needed: int) -> None:
    for row in rows:
        if any(cell.strip() for cell in row.cells[width:]):
            raise row.fault(
                f"it has {len(row.cells)} cells, and the header {width}. Quote text that has the separator"
            )
        if len(row.cells) <= last_needed:
            raise row.fault(f"it has only {len(row.cells)} of the header's {width} cells")


def _refuse_swallowed_rows(rows: list[Row]) -> None:
    """Most TSV files quote nothing, so two stray quotation marks would join the rows between them."""
    for row in rows:
        if any("\t" in cell and ("\n" in cell or "\r" in cell) for cell in row.cells):
            raise row.fault("a quotation mark opens a cell that runs over the next rows. Save it as CSV")
