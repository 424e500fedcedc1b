"""Long-form tables: a row for each judgment, or for each box that was drawn."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from analysis.messages import Option
from evalsite.corpus.readers.headers import plain
from evalsite.corpus.readers.tables import Row, Sheet, read_table
from evalsite.errors import InputError
from evalsite.judgments import own_export
from evalsite.judgments.cells import WORKER, is_blank, label, rating
from evalsite.judgments.records import CONVENTIONS, RATING, Answer, Box, Found, Options

WORKERS = ("WorkerId", "worker", "participant", "participant_id", "rater", "annotator")
ASSIGNMENT = "the assignment"
OPTIONAL = {ASSIGNMENT: ("assignment", "assignment_id")}


def worker_names(options: Options) -> dict[str, Sequence[str]]:
    return {WORKER: [options.worker] if options.worker else WORKERS}


def read_long_form(path: Path, header: list[str], options: Options) -> Found:
    if not options.item or bool(options.ratings) == bool(options.box):
        raise InputError(
            f"{path}: say which column names the item (",
            Option("item"),
            "), and which hold either ratings (",
            RATING,
            ") or a box (",
            Option("box"),
            f"). It has: {', '.join(name[:30] for name in header[:40])}.",
        )
    if options.true_boxes or (not options.box and (options.boxes or options.true_boxes_file)):
        raise InputError(
            f"{path}: a table's boxes are named by ",
            Option("box"),
            ", and scored by ",
            Option("true_boxes_file"),
            ".",
        )
    if options.box and (len(options.box) != 4 or options.boxes not in CONVENTIONS):
        raise InputError(
            "A box has four columns. Say what they mean with ",
            Option("boxes"),
            f": {', '.join(CONVENTIONS)}.",
        )
    required = _columns(options) | worker_names(options)
    found = Found()
    rows = _rows(path, read_table(path, required, OPTIONAL if options.box else None), options, found)
    if options.box:
        found.answers = _drawn(rows, options)
        if options.true_boxes_file:
            _add_true_boxes(found, options.true_boxes_file, options)
        return found
    for row, answer in rows:
        answer.ratings = {plain(name): rating(row, name, plain(name), found) for name in options.ratings}
        found.answers.append(answer)
    return found


def _columns(options: Options) -> dict[str, Sequence[str]]:
    return {name: [name] for name in options.columns}


def _rows(path: Path, sheet: Sheet, options: Options, found: Found) -> Iterator[tuple[Row, Answer]]:
    """Each row with whose answer it is. A row of Refstudy's own comes once for each system behind it."""
    if WORKER in sheet.fields and own_export.is_export(sheet):
        for row in own_export.counted_rows(path, sheet, found):
            yield from ((row, answer) for answer in own_export.answers_in(row, options))
        return
    for row in sheet.rows:
        worker = row.id(WORKER) if WORKER in sheet.fields else ""
        split, item, system = label(row, options.split), row.id(options.item), label(row, options.system)
        yield row, Answer(row.number, split, item, system, worker)


def _drawn(rows: Iterable[tuple[Row, Answer]], options: Options) -> list[Answer]:
    """A worker's rows for one item, in one assignment, are one answer."""
    answers: dict[object, Answer] = {}
    for row, whose in rows:
        key = whose.identity, row.id(ASSIGNMENT) if row.has(ASSIGNMENT) else ""
        answer = answers.setdefault(key, replace(whose, boxes=[]))
        if answer.boxes is not None and not all(is_blank(row, name) for name in options.box):
            answer.boxes.append(_box(row, options))
    return list(answers.values())


def _box(row: Row, options: Options) -> Box:
    a, b, c, d = map(row.value, options.box)
    if max(map(abs, (a, b, c, d))) >= 1e9:
        raise row.fault("the box is larger than any picture")
    forms = {"xywh": [a, b, c, d], "xyxy": [a, b, c - a, d - b], "cxcywh": [a - c / 2, b - d / 2, c, d]}
    return forms[options.boxes]


def _add_true_boxes(found: Found, path: Path, options: Options) -> None:
    options = replace(options, system="", split="")
    true: dict[str, list[Box] | None] = {}
    several = set()
    sheet = read_table(path, _columns(options), worker_names(options) | OPTIONAL)
    for answer in _drawn(_rows(path, sheet, options, Found()), options):
        if answer.item in true:
            several.add(answer.item)
        true.setdefault(answer.item, answer.boxes)
    if not any(answer.item in true for answer in found.answers):
        raise InputError(f"{path}: none of its items is among those that were judged.")
    for answer in found.answers:
        answer.true_boxes = true.get(answer.item)
    if several:
        found.notes.append(
            f"Items with several sets of true boxes, of which the first is used: {len(several):,}."
        )
