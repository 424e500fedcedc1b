"""JSON Lines, and a JSON list of records, as the rows of a table."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from evalsite.corpus import limits
from evalsite.corpus.readers.files import parse_json
from evalsite.errors import InputError

BRACKETED_TITLE = re.compile(r"""\s*(\[[^\[\]{}\r\n]*\]|\{[^{}"'\r\n]*\})[^\r\n]*[\r\n]\s*[^\s\[{]""")
"""Such as `[2024] outputs` above a table, which starts as JSON does."""
JSON_START = re.compile(r'\s*(\{|\[\s*([\[\]{"0-9]|$))')
TWO_LINES = re.compile(r"\s*(\{[^\r\n]*+)\s++(\S)")
RECORD_LINE = re.compile(r'[\r\n]\s*\{\s*"[^"]')
NESTED_COLUMNS = 500
"""More are left out, since an object that is keyed by words or ids could pass the limit on columns."""


class Json(NamedTuple):
    """A parsed file. JSON Lines are a list, with the line that each record is on."""

    document: Any
    lines: Sequence[int] = ()


def json_in(path: Path, text: str) -> Json | None:
    """Parse the text if it starts as JSON does."""
    if not JSON_START.match(text) or BRACKETED_TITLE.match(text):
        return None
    return json_lines(path, text) if _is_lines(text) else Json(parse_json(path, text))


def _is_lines(text: str) -> bool:
    """Tell a record on each line, even a broken first one, from one document that runs over several."""
    if not (found := TWO_LINES.match(text)):
        return False
    last, following = found[1].rstrip()[-1], found[2]
    return following not in ",]}" if last == "}" else following == "{" and last not in "[:,"


def json_lines(path: Path, text: str) -> Json:
    lines = {number: line for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1) if line.strip()}
    return Json([parse_json(path, line, number) for number, line in lines.items()], list(lines))


def rows_of(path: Path, parsed: Json) -> Iterator[tuple[int, list[Any]]]:
    """Give a header of every key, with nested ones as `doc.ref_id`, and then a row for each record."""
    records = parsed.document if isinstance(parsed.document, list) else [parsed.document]
    if not records:
        raise InputError(f"{path}: its list is empty.")
    numbers = parsed.lines or range(1, len(records) + 1)
    for number, record in zip(numbers, records, strict=True):
        if not isinstance(record, dict):
            raise InputError(f'{path}, row {number}: it should be one JSON object, as in {{"id": 47}}.')
    keys = list(islice(dict.fromkeys(key for record in records for key in record), limits.COLUMNS + 1))
    inner = [dict(_nested(record)) for record in records]
    dotted = dict.fromkeys(key for fields in inner for key in fields)
    header = list(dict.fromkeys([*keys, *islice(dotted, NESTED_COLUMNS)]))
    yield 0, header
    for number, record, fields in zip(numbers, records, inner, strict=True):
        yield number, [_cell(record.get(key, fields.get(key))) for key in header]


def _nested(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if prefix:
            yield prefix + key, value
        while isinstance(value, list) and len(value) == 1:
            value = value[0]
        if isinstance(value, dict):
            yield from _nested(value, f"{prefix}{key}.")


def _cell(value: Any) -> Any:
    """Take a one-item list for its item, but leave a list of objects, such as drawn boxes, a list."""
    while isinstance(value, list) and len(value) == 1 and not isinstance(value[0], dict):
        value = value[0]
    # Python writes an empty cell of pandas as NaN.
    return None if value == {} or (isinstance(value, float) and math.isnan(value)) else value
