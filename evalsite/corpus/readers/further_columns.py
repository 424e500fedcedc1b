"""Choosing which further columns of a table say something of its targets, and reading those as text."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from evalsite.corpus import limits
from evalsite.corpus.readers.grids import Spoilt
from evalsite.corpus.readers.headers import plain
from evalsite.corpus.readers.rows import FLOAT_ID, storable
from evalsite.corpus.readers.tables import DECIMAL_COMMA, EMPTY, EMPTY_UNLESS_TEXT
from evalsite.corpus.records import Columns, listed

OF_PEOPLE = re.compile(
    r"worker|annotator|labell?er|participant|prolific|e_?mail|user_?(name|id)|(first|last|full)_?name"
    r"|(^|_)(author|user|rater|writer|speaker|player|ip|assignment|(created|written|annotated)_by)(_?id)?(_|$)"
)
"""Matches the plain header of a column about whoever wrote a row."""
PERSON = re.compile(r"[^@\s]+@[^@\s]+\.[a-z]{2,}|A(?=.*[0-9])[0-9A-Z]{11,20}|[0-9a-f]{24}")
"""An e-mail address, or a worker's id on MTurk or Prolific."""
WEAK = EMPTY_UNLESS_TEXT - {"None"}
"""These give way to what another row of the target says. By themselves they are kept, as NA may be meant."""
DIFFERS = (
    "The value differs between the rows of one target, so it belongs to an expression or its author, and "
    "might identify people"
)
PERSONAL = "It seems to be about people, whom an export could identify. If only its name is, rename it"
NOT_TEXT = f"A cell is a list, is binary, or has over {limits.KEPT_CHARACTERS} characters"
BADLY_NAMED = f"Its name is another column's too, or is not a text of up to {limits.KEPT_NAME} characters"
TOO_MANY = f"Only the first {limits.KEPT_COLUMNS} further columns are kept"


class Further(NamedTuple):
    columns: Columns
    notes: list[str]
    """Which were not kept, and why."""


def further_columns(
    header: Sequence[str], rows: Iterable[tuple[str, Sequence[Any]]], *, decimal_commas: bool = False
) -> Further:
    """Read these columns from each row's target id and cells. No cell is an error: its column is left out."""
    names = [_tidy(name) for name in header]
    counts = Counter(names)
    refused = {name: why for name in names if (why := _fault_of(name, counts[name]))}
    values = {name: dict[str, str]() for name in names if name not in refused}
    for target, cells in rows:
        for name, cell in zip(names, cells, strict=False):
            if name in values and (why := _add(values[name], target, _text_of(cell, decimal_commas))):
                refused[name] = why
                del values[name]
    filled = [name for name in values if values[name]]
    refused |= dict.fromkeys(filled[limits.KEPT_COLUMNS :], TOO_MANY)
    return Further({name: values[name] for name in filled if name not in refused}, _notes(refused))


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _fault_of(name: str, count: int) -> str | None:
    if count > 1 or len(name) > limits.KEPT_NAME or not _is_storable(name):
        return BADLY_NAMED
    return PERSONAL if OF_PEOPLE.search(plain(name)) else None


def _is_storable(text: str) -> bool:
    try:
        return storable(text) == text
    except ValueError:
        return False


def _text_of(cell: Any, decimal_commas: bool) -> str | None:
    """Spell a cell the same whichever program saved it, or give None if it is not a short text."""
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if not isinstance(cell, str | int | float | Decimal | date):
        return None
    text = cell.shown if isinstance(cell, Spoilt) else _tidy(str(cell))
    if len(text) > limits.KEPT_CHARACTERS or not _is_storable(text):
        return None
    if text.lower() in ("true", "false"):
        return text.lower()
    if decimal_commas and DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    return "" if text in EMPTY else FLOAT_ID.sub(r"\1", text)


def _add(values: dict[str, str], target: str, text: str | None) -> str | None:
    """Note what a row says of its target, or say why the column cannot be kept."""
    if text is None:
        return NOT_TEXT
    if PERSON.fullmatch(text):
        return PERSONAL
    earlier = values.get(target, "")
    if text and earlier in WEAK:
        values[target] = max(text, earlier) if text in WEAK else text
    elif text != earlier and text not in WEAK:
        return DIFFERS
    return None


def _notes(refused: dict[str, str]) -> list[str]:
    by_cause = defaultdict(list)
    for name, why in refused.items():
        by_cause[why].append(name)
    return [f"Not kept: {listed(names)}. {why}." for why, names in by_cause.items()]
