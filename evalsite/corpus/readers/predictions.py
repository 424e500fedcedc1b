"""A system's outputs: JSON as UNC, Google and others write it, or a table with an id and a text column."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from typing_extensions import TypedDict

from analysis.messages import Message, Option
from evalsite.corpus.readers.files import parse_json, read_bytes
from evalsite.corpus.readers.headers import NoHeader, places_of
from evalsite.corpus.readers.json_tables import BRACKETED_TITLE
from evalsite.corpus.readers.rows import FLOAT_ID, Id, Table, Text
from evalsite.corpus.readers.tables import Row, read_table
from evalsite.corpus.records import OutputRecord
from evalsite.errors import InputError

EXPECTED = '{"predictions": [{"ref_id": 47, "sent": "man in black"}, ...]}'
ID_NAMES = {
    "ref": ("ref_id", "target_id"),
    "ann": ("ann_id", "annotation_id"),
    None: ("id",),
}
TEXT_NAMES = ("sent", "sentence", "expression", "text", "caption", "prediction", "output", "generated_refexp")
ADVICE = Message("Name the columns with ", Option("id_column"), " and ", Option("text_column"))
JSON_START = re.compile(r'\s*(\{|\[\s*([\[\]{"0-9]|$))')
JSON_LINES = re.compile(rb"(\xef\xbb\xbf)?\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*\{")


class OutputOptions(NamedTuple):
    id_column: str | None = None
    text_column: str | None = None
    ids: str | None = None
    """ref or ann."""


class Predictions(NamedTuple):
    path: Path
    rows: list[OutputRecord]
    """Never empty. The ids are the file's own."""
    ids: str | None
    """ref or ann; None if neither the file nor the user says."""


def read_outputs(path: Path, options: OutputOptions) -> Predictions:
    content = read_bytes(path)
    start = content[:4096].decode(json.detect_encoding(content), "replace")
    if not JSON_START.match(start) or BRACKETED_TITLE.match(start) or JSON_LINES.match(content):
        del content
        return _from_table(path, options)
    document = parse_json(path, content)
    if isinstance(document, list):
        return _from_list(path, "outputs", document, options)
    if isinstance(document.get("predictions"), list):
        return _from_list(path, "predictions", document["predictions"], options)
    if any(_among(document, names) for names in _id_names(options)):
        return _from_table(path, options)
    return _from_mapping(path, document, options)


def _id_names(options: OutputOptions) -> list[Sequence[str]]:
    """In order of preference. A plain `id` beside a `ref_id` is usually a row number."""
    if options.id_column:
        return [[options.id_column]]
    return [ID_NAMES[kind] for kind in dict.fromkeys([options.ids or "ref", *ID_NAMES])]


def _text_names(options: OutputOptions) -> Sequence[str]:
    return [options.text_column] if options.text_column else TEXT_NAMES


def _among(keyed: dict[str, Any], names: Sequence[str]) -> list[str]:
    keys = list(keyed)
    return [keys[at] for at in places_of(names, keys)]


def _kind(column: str, options: OutputOptions) -> str | None:
    return options.ids or next((kind for kind, names in ID_NAMES.items() if places_of(names, [column])), None)


def _from_table(path: Path, options: OutputOptions) -> Predictions:
    tried: list[str] = []
    for names in _id_names(options):
        tried += names
        try:
            sheet = read_table(path, {"id": tried, "text": _text_names(options)})
        except NoHeader as error:
            lacking = error
            continue
        rows = [OutputRecord(row.id("id"), _text_in(row)) for row in sheet.rows]
        return Predictions(path, rows, _kind(sheet.fields["id"], options))
    raise InputError(f"{lacking} ", ADVICE, ".") from lacking


def _text_in(row: Row) -> str:
    # An empty cell is an empty expression, but a JSON line without the key is a mistake.
    at = row.columns["text"]
    if at < len(row.cells) and row.cells[at] is None:
        raise row.fault("text is missing")
    return row.text("text")


def _from_list(path: Path, name: str, rows: list[Any], options: OutputOptions) -> Predictions:
    if not rows:
        raise InputError(f'{path}: the list of "{name}" is empty.')
    first = rows[0] if isinstance(rows[0], dict) else {}
    ids = next(filter(None, (_among(first, names) for names in _id_names(options))), [])
    texts = _among(first, _text_names(options))
    if name == "predictions":
        # UNC's form says which keys count, whatever others there are.
        ids, texts = ["ref_id"] if "ref_id" in ids else ids, ["sent"] if "sent" in texts else texts
    for what, keys in (("id", ids), ("text", texts)):
        if len(keys) > 1:
            raise InputError(f"{path}: {' and '.join(keys)} could each be the {what}. ", ADVICE, ".")
    id_key = ids[0] if ids else options.id_column or "ref_id"
    text_key = texts[0] if texts else options.text_column or "sent"
    table = Table(path, name, id_key, rows)
    if first and not (ids and texts):
        missing = text_key if ids else id_key
        raise table.fault(0, Message(f"{missing} is missing. ", ADVICE))
    make_shape: Any = TypedDict
    shape: type[dict[str, str]] = make_shape("Prediction", {id_key: Id, text_key: Text})
    records = [_record(row[id_key], row[text_key]) for _, row in table.checked(shape)]
    return Predictions(path, records, _kind(id_key, options))


def _record(key: str, text: str) -> OutputRecord:
    return OutputRecord(FLOAT_ID.sub(r"\1", key), text)


class Entry(TypedDict):
    id: Id
    text: list[Text]


def _from_mapping(path: Path, document: dict[str, Any], options: OutputOptions) -> Predictions:
    """{"47": ["man in black"]}, or with one text in place of each list."""
    entries = [
        {"id": key, "text": [said] if isinstance(said, str) else said} for key, said in document.items()
    ]
    first = entries[0]["text"] if entries else None
    if not isinstance(first, list) or not all(isinstance(text, str) for text in first):
        raise InputError(f'{path}: there is no list named "predictions". Expected {EXPECTED}.')
    table = Table(path, "outputs", "id", entries)
    rows = [_record(entry["id"], text) for _, entry in table.checked(Entry) for text in entry["text"]]
    if not rows:
        raise InputError(f"{path}: every list in it is empty.")
    return Predictions(path, rows, options.ids)
