"""A system's outputs: JSON as UNC, Google and others write it, or a table with an id and a text column."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from typing_extensions import TypedDict

from analysis.messages import Message, Option
from evalsite.corpus.options import SYSTEM_COLUMN
from evalsite.corpus.readers.expression_cells import is_meant, refuse_list_as_text
from evalsite.corpus.readers.grids import Content, content_of
from evalsite.corpus.readers.headers import NoHeader, SeveralColumns, places_of
from evalsite.corpus.readers.json_tables import Json, rows_of
from evalsite.corpus.readers.output_columns import other_texts, system_column
from evalsite.corpus.readers.rows import FLOAT_ID, Id, Table, Text
from evalsite.corpus.readers.tables import Row, Sheet, sheet_of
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
ONE_SYSTEM = "none"
"""As the system column, it says that no column tells systems apart."""


class OutputOptions(NamedTuple):
    id_column: str | None = None
    text_column: str | None = None
    ids: str | None = None
    """ref or ann."""
    encoding: str | None = None
    system_column: str | None = None
    """The column, or several with commas between, whose values each make a system."""
    confirm: bool | None = None
    """Whether the outputs are for the dataset, however their ids look."""
    placeholders: str | None = None
    """empty or text: the meaning of an expression such as NA."""


class Predictions(NamedTuple):
    path: Path
    rows: list[OutputRecord]
    """Never empty. The ids are the file's own."""
    ids: str | None
    """ref or ann; None if neither the file nor the user says."""
    columns: str
    """A sentence that says which columns were read."""
    options: OutputOptions
    systems: Sequence[str] = ()
    """For each row, its value in the system column, if there is one."""


def read_outputs(path: Path, options: OutputOptions) -> Predictions:
    content = content_of(path, options.encoding)
    if not isinstance(content, Json) or not isinstance(document := content.document, dict):
        return _from_table(path, content, options)
    if isinstance(document.get("predictions"), list):
        return _from_table(path, Json(document["predictions"]), options, is_unc=True)
    _, keys = next(rows_of(path, content))
    if options.system_column not in (None, ONE_SYSTEM) or any(places_of(n, keys) for n in id_names(options)):
        return _from_table(path, content, options)
    return _from_mapping(path, document, options)


def id_names(options: OutputOptions) -> list[Sequence[str]]:
    """In order of preference. A plain `id` beside a `ref_id` is usually a row number."""
    if options.id_column:
        return [[options.id_column]]
    return [ID_NAMES[kind] for kind in dict.fromkeys([options.ids or "ref", *ID_NAMES])]


def kind_of_ids(column: str, options: OutputOptions) -> str | None:
    return options.ids or next((kind for kind, names in ID_NAMES.items() if places_of(names, [column])), None)


def _from_table(path: Path, content: Content, options: OutputOptions, is_unc: bool = False) -> Predictions:
    given = options.system_column
    systems = {f"system {n}": [name] for n, name in enumerate(_listed(given), 1)}
    sheet = _sheet(path, content, _as_unc(content, options) if is_unc else options, systems)
    rows = [replace(row, literal=True) for row in sheet.rows] if is_unc else sheet.rows
    records = [OutputRecord(row.id("id"), _text_in(row)) for row in rows]
    labels = ["-".join(map(row.id, systems)) for row in rows] if systems else []
    taken = {rows[0].columns[field] for field in sheet.fields}
    if given != ONE_SYSTEM:
        _refuse_mixed(path, sheet, taken, records, labels)
    if not options.text_column and (others := other_texts(sheet, taken, only_a_models=is_unc)):
        raise _which(path, [sheet.column("text"), *others], "text")
    # Only now is it settled which column is the text. UNC's form, which we export, means what it says.
    meaning = options.placeholders or ("text" if is_unc else None)
    for at, (row, (key, text)) in enumerate(zip(rows, records, strict=True)):
        if not isinstance(content, Json):
            refuse_list_as_text(row, text)
        if not is_meant(text, meaning, row.fault):
            records[at] = OutputRecord(key, "")
    read = f"Read {path.name}: ids from {sheet.column('id')!r}, text from {sheet.column('text')!r}"
    if systems:
        read += f", systems from {' and '.join(repr(sheet.column(field)) for field in systems)}"
    return Predictions(path, records, kind_of_ids(sheet.fields["id"], options), f"{read}.", options, labels)


def _listed(columns: str | None) -> list[str]:
    return [] if columns in (None, ONE_SYSTEM) else [name.strip() for name in str(columns).split(",")]


def _as_unc(content: Content, options: OutputOptions) -> OutputOptions:
    """UNC's form says which keys count, where others have a name that would do."""
    first = next(iter(content.document), None) if isinstance(content, Json) else None
    keys = first if isinstance(first, dict) else {}
    return options._replace(
        id_column=options.id_column or ("ref_id" if "ref_id" in keys and options.ids != "ann" else None),
        text_column=options.text_column or ("sent" if "sent" in keys else None),
    )


def _sheet(path: Path, content: Content, options: OutputOptions, systems: dict[str, list[str]]) -> Sheet:
    texts = [options.text_column] if options.text_column else TEXT_NAMES
    tried: list[str] = []
    for names in id_names(options):
        tried += names
        try:
            sheet = sheet_of(path, content, {"id": tried, "text": texts}, systems)
        except NoHeader as error:
            lacking = error
            continue
        except SeveralColumns as error:
            if error.wanted in systems or len(set(error.headers)) == 1:
                raise
            raise _which(path, error.headers, error.wanted) from error
        if absent := [name for field, [name] in systems.items() if field not in sheet.fields]:
            columns = ", ".join(sheet.header[:30])
            raise InputError(f"{path}: it has no ", SYSTEM_COLUMN, f" {absent[0]!r}. It has: {columns}.")
        return sheet
    raise InputError(f"{lacking} ", ADVICE, ".") from lacking


def _which(path: Path, headers: Sequence[str], field: str) -> InputError:
    return SeveralColumns(path, headers, field, "Say which with ", Option(f"{field}_column"), ".")


def _text_in(row: Row) -> str:
    # An empty cell is an empty expression, but a JSON record without the key is a mistake.
    at = row.columns["text"]
    if at < len(row.cells) and row.cells[at] is None:
        raise row.fault("text is missing")
    if at < len(row.cells) and isinstance(listed := row.cells[at], list):
        raise row.fault(f"text is a list of {len(listed)}, of words or of a set. Give each expression a row")
    return row.text("text")


def _refuse_mixed(
    path: Path, sheet: Sheet, taken: set[int], records: Sequence[OutputRecord], labels: Sequence[str]
) -> None:
    """Ask about a column that tells apart the rows of what would be stored as one system."""
    groups = defaultdict(list)
    for at in range(len(records)):
        groups[labels[at] if labels else ""].append(at)
    for places in groups.values():
        rows, ids = [sheet.rows[at] for at in places], [records[at].target_id for at in places]
        if found := system_column(sheet, taken, rows, ids):
            column, values = found
            examples = ", ".join(repr(value[:40]) for value in values[:3]) + (", ..." if values[3:] else "")
            named = [sheet.column(field) for field in sheet.fields if field.startswith("system")]
            raise InputError(
                f"{path}: the column {column!r} seems to tell systems apart ({examples}). Give ",
                SYSTEM_COLUMN,
                f" {','.join([*named, column])} to make a system of each, or ",
                SYSTEM_COLUMN,
                f" {ONE_SYSTEM} if they are one system.",
            )


def _record(table: Table, at: int, key: str, text: str, options: OutputOptions) -> OutputRecord:
    is_text = is_meant(text, options.placeholders, partial(table.fault, at))
    return OutputRecord(FLOAT_ID.sub(r"\1", key), text if is_text else "")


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
    checked = table.checked(Entry)
    rows = [_record(table, at, entry["id"], text, options) for at, entry in checked for text in entry["text"]]
    if not rows:
        raise InputError(f"{path}: every list in it is empty.")
    read = f"Read {path.name}: ids from its keys, text from their values."
    return Predictions(path, rows, options.ids, read, options)
