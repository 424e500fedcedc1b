"""A table of outside scores: a row for each expression, with its target's id and a number or a box."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from analysis.messages import Message, Option
from evalsite.corpus.readers.grids import Content, content_of
from evalsite.corpus.readers.headers import NoHeader, SeveralColumns, plain
from evalsite.corpus.readers.json_tables import Json
from evalsite.corpus.readers.own_columns import BOX_COLUMNS, box_columns
from evalsite.corpus.readers.predictions import TEXT_NAMES, OutputOptions, id_names, kind_of_ids
from evalsite.corpus.readers.tables import NUMBER, Row, Sheet, sheet_of
from evalsite.errors import InputError

SCORE_COLUMN = Option("score_column")
BOX_NAMES = ("bbox", "box", "bounding_box", "pred_box", "pred_bbox", "predicted_box", "predicted_bbox")
NEVER_A_SCORE = re.compile(r"(.*_)?(id|idx|index)|position|split|unnamed_\d+|")
TRUTH = {"true": 1.0, "false": 0.0}
EMPTY_BOXES = {"miss": "a miss: the model found nothing", "skip": "no result: it is left out"}
"""What `ScoreOptions.empty` may be."""


class ScoreOptions(NamedTuple):
    name: str | None = None
    score_column: str | None = None
    boxes: str | None = None
    empty: str | None = None
    id_column: str | None = None
    text_column: str | None = None
    ids: str | None = None
    encoding: str | None = None
    confirm: bool | None = None

    def for_ids(self) -> OutputOptions:
        return OutputOptions(self.id_column, ids=self.ids, confirm=self.confirm)


class ScoreSheet(NamedTuple):
    path: Path
    sheet: Sheet
    ids: str | None
    """ref or ann; None if neither the file nor the user says."""
    score: str | None
    """The header of the column of scores, unless the rows have boxes."""
    box: tuple[str, ...]

    def in_words(self) -> str:
        read = [f"ids from {self.sheet.column('id')!r}"]
        read += [f"text from {self.sheet.column('text')!r}"] if "text" in self.sheet.fields else []
        read.append(f"scores from {self.score!r}" if self.score else f"boxes from {', '.join(self.box)}")
        return f"Read {self.path.name}: {', '.join(read)}."


def read_scores(path: Path, options: ScoreOptions) -> ScoreSheet:
    """Read the table, and ask which column is meant unless just one could be."""
    if options.score_column and options.boxes:
        raise InputError(
            "Give either ", SCORE_COLUMN, " or ", Option("boxes"), ", and import each by itself."
        )
    sheet = _sheet(path, _as_records(content_of(path, options.encoding)), options)
    ids = kind_of_ids(sheet.fields["id"], options.for_ids())
    if options.score_column:
        return ScoreSheet(path, sheet, ids, sheet.column("score"), ())
    header = set(map(plain, sheet.header))
    has_box = options.boxes or "box" in sheet.fields or any(set(each) <= header for each in BOX_COLUMNS)
    box = box_columns(path, sheet) if has_box else ()
    numeric = [] if options.boxes else _numeric(sheet, box)
    if box and numeric:
        either = Message(
            "Give ", Option("boxes"), f" {BOX_COLUMNS.get(box) or 'FORM'} to score the boxes, or "
        )
        raise InputError(f"{path}: it has boxes, and numbers in {numeric[0]!r}. ", either, SCORE_COLUMN, ".")
    if len(numeric) > 1:
        raise SeveralColumns(path, numeric, "score", "Say which with ", SCORE_COLUMN, ".")
    if not box and not numeric:
        raise InputError(f"{path}: no column holds scores or boxes. It has: {', '.join(sheet.header[:30])}.")
    return ScoreSheet(path, sheet, ids, None if box else numeric[0], box)


def _as_records(content: Content) -> Content:
    """Take the rows out of {"predictions": [...]}, or make them of {"47": 0.3}."""
    if not isinstance(content, Json) or not isinstance(document := content.document, dict):
        return content
    if isinstance(document.get("predictions"), list):
        return Json(document["predictions"])
    if document and all(
        key.isdecimal() and not isinstance(each, dict | list) for key, each in document.items()
    ):
        return Json([{"id": key, "score": each} for key, each in document.items()])
    return content


def _sheet(path: Path, content: Content, options: ScoreOptions) -> Sheet:
    given = {"score": options.score_column, "text": options.text_column}
    named: dict[str, Sequence[str]] = {field: [name] for field, name in given.items() if name}
    optional: dict[str, Sequence[str]] = {} if options.score_column else {"box": BOX_NAMES}
    if not options.text_column:
        optional["text"] = [name for name in TEXT_NAMES if name != plain(options.score_column)]
    tried: list[str] = []
    for names in id_names(options.for_ids()):
        tried += names
        try:
            return sheet_of(path, content, {"id": tried, **named}, optional)
        except NoHeader as error:
            lacking = error
        except SeveralColumns as error:
            if error.wanted == "box" or len(set(error.headers)) == 1:
                raise
            which = Option(f"{error.wanted}_column")
            raise SeveralColumns(path, error.headers, error.wanted, "Say which with ", which, ".") from error
    raise InputError(f"{lacking} ", Option("id_column"), " names the column of ids.") from lacking


def _numeric(sheet: Sheet, box: Sequence[str]) -> list[str]:
    """Name the columns, other than those of ids, text and boxes, that hold a number in some row."""
    columns = sheet.rows[0].columns
    taken = {columns[name] for name in (*sheet.fields, *box)}
    return [
        header
        for at, header in enumerate(sheet.header)
        if at not in taken
        and not NEVER_A_SCORE.fullmatch(plain(header))
        and any(_is_number(row.cells[at]) for row in sheet.rows if at < len(row.cells))
    ]


def _is_number(cell: Any) -> bool:
    text = str(cell).strip()
    return bool(NUMBER.fullmatch(text)) or text.casefold() in TRUTH


def score_in(row: Row, column: str) -> float | None:
    """Read a row's score, in which true is 1. An empty cell gives None."""
    if not row.has(column) or (text := str(row.raw(column)).strip().casefold()) == "nan":
        return None
    if abs(value := TRUTH[text] if text in TRUTH else row.value(column)) > 1e15:
        raise row.fault(f"{column} is too large to be a score (found {text[:40]!r})")
    return value
