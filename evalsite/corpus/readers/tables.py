"""A table as people save it: CSV, TSV, XLSX or JSON Lines, told apart by content."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from evalsite.corpus import limits
from evalsite.corpus.readers import grids
from evalsite.corpus.readers.files import parse_json, read_bytes
from evalsite.corpus.readers.rows import storable
from evalsite.errors import InputError

Names = Mapping[str, Sequence[str]]
"""For each field, what its column may be called. Of several that a table has, none is preferred."""

ROWS_ABOVE_HEADER = 30
NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]{1,3})?")
DECIMAL_COMMA = re.compile(r"\s*[+-]?[0-9]+,[0-9]+\s*")
THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")


class NoHeader(InputError):
    """No row has a column for every required field."""


def plain(name: object) -> str:
    """A header without its case, spaces and punctuation: `Ref ID` is `ref_id`."""
    return "_".join(re.findall(r"[^\W_]+", str(name).casefold()))


@dataclass(frozen=True, slots=True)
class Row:
    """Its methods take a field or a column's header, and raise an error that names the file and the row."""

    path: Path
    number: int
    columns: Mapping[str, int]
    """By field, and by plain header."""
    cells: Sequence[Any]
    decimal_commas: bool = False
    """Whether a comma in a number can only be a decimal one."""
    thousands_dots: bool = False
    """Whether a dot may not be."""

    def fault(self, cause: str) -> InputError:
        return InputError(f"{self.path}, row {self.number}: {cause}.")

    def raw(self, field: str) -> Any:
        """Empty text if there is no such cell. In JSON Lines, any JSON value."""
        at = self.columns[field] if field in self.columns else self.columns.get(plain(field))
        value = self.cells[at] if at is not None and at < len(self.cells) else ""
        if isinstance(value, grids.Spoilt):
            raise self.fault(f"{field} is {value}. Format the column as text, and type it again")
        return "" if value is None else value

    def has(self, field: str) -> bool:
        value = self.raw(field)
        return bool(value.strip()) if isinstance(value, str) else True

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
        if re.fullmatch(r"[0-9]([.,][0-9]+)?E\+[0-9]{2}", text) or (
            isinstance(value, float) and abs(value) >= 1e15
        ):
            raise self.fault(f"{field} is {text}: a spreadsheet has rounded it. Format the column as text")
        return re.sub(r"^(-?[0-9]+)[.,]00?$", r"\1", text)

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


def read_table(path: Path, required: Names, optional: Names | None = None) -> Sheet:
    """The header is the first row that has a column for every required field."""
    content, wanted = read_bytes(path), {**required, **(optional or {})}
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{path}: this is an old .xls file, or has a password. Save it as XLSX or CSV.")
    if content.startswith(b"PK\x03\x04"):
        candidates = grids.sheets(path, content)
    elif (text := grids.decoded(path, content)).lstrip().startswith("{"):
        candidates = [_json_lines(path, text)]
    else:
        candidates = [grids.delimited(path, text, delimiter) for delimiter in grids.DELIMITERS]
    seen: list[list[Any]] = []
    headed = [(grid, header) for grid in candidates if (header := _header_of(grid, required, seen))]
    if not headed:
        raise NoHeader(_no_header(path, required, seen))
    if len(headed) > 1 and content.startswith(b"PK"):
        names = " and ".join(repr(grid.name) for grid, _ in headed)
        raise InputError(f"{path}: the sheets {names} all have these columns. Keep one.")
    grid, header = max(headed, key=lambda found: len(found[1]))
    columns, fields = _columns(path, header, wanted)
    needed = max((columns[field] for field in required), default=0) if grid.name in grids.DELIMITERS else -1
    filled = [
        row for row in grid.rows if any(c != "" and not (isinstance(c, str) and c.isspace()) for c in row[1])
    ]
    # R numbers the rows in a first column, for which the header has no cell.
    is_indexed = all(
        len(cells) == len(header) + 1 and cells[0] == str(n) for n, (_, cells) in enumerate(filled, 1)
    )
    if is_indexed and len(filled) > 2 and all(cells[1].isdecimal() for _, cells in filled):
        filled = [(number, cells[1:]) for number, cells in filled]
    european = grid.name == ";"
    dots = european and any(DECIMAL_COMMA.fullmatch(cell) for _, cells in filled for cell in cells)
    rows = [
        _whole(Row(path, number, columns, cells, european, dots), len(header), needed)
        for number, cells in filled
    ]
    if grid.name == "\t":
        _refuse_swallowed_rows(rows)
    if not rows:
        raise InputError(f"{path}: there is a header, but no row under it.")
    return Sheet([str(name) for name in header], fields, rows)


def _json_lines(path: Path, text: str) -> grids.Grid:
    objects = []
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        if line.strip():
            if not isinstance(found := parse_json(f"{path}, row {number}", line), dict):
                raise InputError(f"{path}, row {number}: each line should be one JSON object.")
            objects.append((number, found))
    keys = list(islice(dict.fromkeys(key for _, found in objects for key in found), limits.COLUMNS + 1))
    rows = ((number, [_unless_nan(found.get(key)) for key in keys]) for number, found in objects)
    return grids.Grid("", chain([(0, keys)], rows))


def _unless_nan(value: Any) -> Any:
    """Python writes an empty cell of pandas as NaN."""
    return None if isinstance(value, float) and math.isnan(value) else value


def _refuse_swallowed_rows(rows: list[Row]) -> None:
    """Most TSV files quote nothing, so two stray quotation marks would join the rows between them."""
    for row in rows:
        if any("\t" in cell and ("\n" in cell or "\r" in cell) for cell in row.cells):
            raise row.fault("a quotation mark opens a cell that runs over the next rows. Save it as CSV")


def _header_of(grid: grids.Grid, required: Names, seen: list[list[Any]]) -> list[Any] | None:
    try:
        for _, cells in islice(grid.rows, ROWS_ABOVE_HEADER + 1):
            seen.append(cells[: limits.COLUMNS])
            names = set(map(plain, seen[-1]))
            if any(names) and all(names & set(map(plain, aliases)) for aliases in required.values()):
                return cells
    except InputError:
        # Quotes make no sense under the wrong delimiter.
        if grid.name not in grids.DELIMITERS:
            raise
    return None


def _no_header(path: Path, required: Names, seen: list[list[Any]]) -> str:
    def lacking(cells: list[Any]) -> list[Sequence[str]]:
        return [names for names in required.values() if not set(map(plain, names)) & set(map(plain, cells))]

    nearest = min(seen, key=lambda cells: (len(lacking(cells)), -len(cells)), default=[])

    def spelt_once(names: Sequence[str]) -> list[str]:
        return [
            name
            for name in names
            if not any("_" in other and other.replace("_", "") == name for other in names)
        ]

    wanted = "; ".join(" or ".join(spelt_once(names)) for names in lacking(nearest))
    found = ", ".join(str(cell)[:30] for cell in nearest[:12])
    return f"{path}: no header has a column named {wanted}. The nearest has: {found}."


def _columns(path: Path, header: list[Any], wanted: Names) -> tuple[dict[str, int], dict[str, str]]:
    if len(header) > limits.COLUMNS:
        raise InputError(f"{path}: it has over {limits.COLUMNS:,} columns, which is the limit.")
    names = list(map(plain, header))
    columns, fields = {name: at for at, name in enumerate(names) if name}, {}
    for field, aliases in wanted.items():
        places = [at for at, name in enumerate(names) if name in set(map(plain, aliases))]
        if len(places) > 1:
            both = " and ".join(repr(header[at]) for at in places)
            raise InputError(f"{path}: the columns {both} could each be the {field}. Rename or remove one.")
        if places:
            columns[field], fields[field] = places[0], names[places[0]]
        else:
            columns.pop(field, None)
    return columns, fields


def _whole(row: Row, width: int, last_needed: int) -> Row:
    # In a sheet, a cell beyond the header is a note in the margin.
    if last_needed >= 0 and any(cell.strip() for cell in row.cells[width:]):
        raise row.fault(
            f"it has {len(row.cells)} cells, and the header {width}. Quote text that has the separator"
        )
    if len(row.cells) <= last_needed:
        raise row.fault(f"it has only {len(row.cells)} of the header's {width} cells")
    return row
