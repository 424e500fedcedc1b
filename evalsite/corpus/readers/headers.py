"""Finding a table's header, and its columns by any of their names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from analysis.messages import Part
from evalsite.corpus import limits
from evalsite.corpus.readers.grids import ROWS_ABOVE_HEADER, Grid
from evalsite.errors import InputError

Names = Mapping[str, Sequence[str]]
"""For each field, what its column may be called. Of several that a table has, none is preferred."""


class NoHeader(InputError):
    """No row has a column for every required field."""


class SeveralColumns(InputError):
    """More than one column has a name of the field `wanted`."""

    def __init__(self, path: Path, headers: Sequence[Any], wanted: str, *remedy: Part) -> None:
        self.headers, self.wanted = headers, wanted
        both = " and ".join(map(repr, headers))
        super().__init__(f"{path}: the columns {both} could each be the {wanted}. ", *remedy)


def plain(name: object) -> str:
    """A header without its case, spaces and punctuation: `Ref ID` is `ref_id`."""
    return "_".join(re.findall(r"[^\W_]+", str(name).casefold()))


def bare(name: object) -> str:
    """What headers are compared by: `RefId` is `ref_id`, but `q11` is not `q1_1`."""
    return re.sub(r"(?<!\d)_|_(?!\d)", "", plain(name))


def places_of(names: Sequence[str], header: Sequence[Any]) -> list[int]:
    """The columns that have one of these names. A lone name, such as the user gave, prefers its spelling."""
    wanted = set(map(bare, names))
    places = [at for at, cell in enumerate(header) if bare(cell) in wanted]
    exact = [at for at in places if len(names) == 1 and plain(header[at]) == plain(names[0])]
    return [at for at in exact if header[at] == names[0]] or exact or places


def find_header(path: Path, rounds: Iterable[list[Grid]], required: Names) -> tuple[Grid, list[Any]]:
    """In the first round of grids that has one. The grid's rows go on after it."""
    seen: list[list[Any]] = []
    for grids in rounds:
        headed = [(grid, header) for grid in grids if (header := _header_of(grid, required, seen))]
        if len(headed) > 1 and not headed[0][0].is_delimited:
            names = " and ".join(repr(grid.name) for grid, _ in headed)
            raise InputError(f"{path}: the sheets {names} all have these columns. Keep one.")
        if headed:
            return max(headed, key=lambda found: len(found[1]))
    nearest = min(seen, key=lambda cells: (len(_lacking(required, cells)), -len(cells)), default=[])
    wanted = "; ".join(" or ".join(names) for names in _lacking(required, nearest))
    found = ", ".join(str(cell)[:30] for cell in nearest[:12])
    raise NoHeader(f"{path}: no header has a column named {wanted}. The nearest has: {found}.")


def _header_of(grid: Grid, required: Names, seen: list[list[Any]]) -> list[Any] | None:
    try:
        for _, cells in islice(grid.rows, ROWS_ABOVE_HEADER + 1):
            seen.append(cells[: limits.COLUMNS])
            if any(map(plain, seen[-1])) and not _lacking(required, seen[-1]):
                return cells
    except InputError:
        # Quotes make no sense under the wrong delimiter, or in a title.
        if not grid.is_delimited:
            raise
    return None


def _lacking(required: Names, cells: list[Any]) -> list[Sequence[str]]:
    present = set(map(bare, cells))
    return [names for names in required.values() if present.isdisjoint(map(bare, names))]


def columns_of(path: Path, header: list[Any], wanted: Names) -> tuple[dict[str, int], dict[str, str]]:
    """Give places by field and by header, and the plain header of each field that is there."""
    if len(header) > limits.COLUMNS:
        raise InputError(f"{path}: it has over {limits.COLUMNS:,} columns, which is the limit.")
    names = list(map(plain, header))
    columns, fields = {name: at for at, name in enumerate(names) if name}, {}
    # `doc.id` and `doc_id` have one plain name, and each must still find its own column.
    columns |= {name: at for at, name in enumerate(header) if isinstance(name, str) and name}
    for field, aliases in wanted.items():
        places = places_of(aliases, header)
        if len(places) > 1:
            raise SeveralColumns(path, [header[at] for at in places], field, "Rename or remove one.")
        if places:
            columns[field], fields[field] = places[0], names[places[0]]
        else:
            columns.pop(field, None)
    return columns, fields
