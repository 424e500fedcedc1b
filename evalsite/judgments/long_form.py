"""Any table but an MTurk batch: a row for each judgment, for several numbered ones, or for each box."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from analysis.messages import Option
from evalsite.corpus.readers.grids import Content
from evalsite.corpus.readers.headers import NoHeader
from evalsite.corpus.readers.tables import Row, Sheet, read_table, sheet_of
from evalsite.errors import InputError
from evalsite.judgments import own_export, surveys
from evalsite.judgments.cells import WORKER, identifier, is_blank, label, labels_in, texts_in
from evalsite.judgments.choices import choices_in
from evalsite.judgments.numbered import Columns, Slot, columns_in
from evalsite.judgments.records import CONVENTIONS, RATING, Answer, Box, Found, Options
from evalsite.judgments.unnamed import WORKERS

ASSIGNMENT = "the assignment"
OPTIONAL = {ASSIGNMENT: ("assignment", "assignment_id")}


def read_long_form(path: Path, content: Content, sheet: Sheet, options: Options) -> Found:
    """Read the table whose header and worker's column `sheet` has found."""
    _check(path, sheet.header, options)
    found, worker = Found(), {WORKER: [sheet.column(WORKER)]}
    if choices := choices_in(Columns(path, surveys.opened(sheet).header), options):
        found.columns = choices.columns
        sheet = _with_whole_rows(path, content, sheet, found)
        choices.read(list(surveys.trial_rows(sheet, {choices.item, *choices.systems}, found)), found)
        return found
    if options.box:
        slots = Columns(path, sheet.header).slots(options)
        sheet = sheet_of(path, content, _columns(options) | worker, OPTIONAL)
        found.answers = _drawn(_rows(path, sheet, options, found), options)
        found.columns = columns_in(slots) | {"box": list(options.box)}
        if ASSIGNMENT in sheet.fields:
            found.columns["assignment"] = [sheet.column(ASSIGNMENT)]
        if options.true_boxes_file:
            _add_true_boxes(found, options.true_boxes_file, options, sheet.column(WORKER))
        return found
    slots = surveys.slots_in(path, sheet, options)
    found.columns = columns_in(slots)
    found.answers = list(_rated(path, _with_whole_rows(path, content, sheet, found), slots, options, found))
    return found


def _with_whole_rows(path: Path, content: Content, sheet: Sheet, found: Found) -> Sheet:
    """Read the table again, so that a row which stops short of the columns found is refused."""
    named = {name: [name] for names in found.columns.values() for name in names if name in sheet.header}
    return sheet_of(path, content, named | {WORKER: [sheet.column(WORKER)]})


def _check(path: Path, header: list[str], options: Options) -> None:
    if not options.item or bool(options.ratings) == bool(options.box):
        raise InputError(
            f"{path}: say which column names the item (",
            Option("item"),
            "), and which hold either ratings (",
            RATING,
            ") or a box (",
            Option("box"),
            f"). It has: {', '.join(name[:30] for name in header[:40])}.",
            field="ratings" if options.item else "item",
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


def _rated(path: Path, sheet: Sheet, slots: list[Slot], options: Options, found: Found) -> Iterator[Answer]:
    labels = labels_in(options.labels)
    if own_export.is_export(sheet):
        for row, answer in _rows(path, sheet, options, found):
            yield replace(answer, ratings=slots[0].values(row, labels, found))
        return
    shown = {name for slot in slots for name in (slot.item, slot.system) if name}
    for row in surveys.trial_rows(sheet, shown, found):
        answers = []
        for slot in slots:
            values = slot.values(row, labels, found)
            names = filter(None, (slot.item, slot.system, slot.split, WORKER))
            if any(value is not None for value in values.values()) or all(map(row.has, names)):
                answers.append(slot.answer(row, values))
        found.left_out["not_trials"] += not answers
        yield from answers


def _columns(options: Options) -> dict[str, Sequence[str]]:
    return {name: [name] for name in options.columns}


def _rows(path: Path, sheet: Sheet, options: Options, found: Found) -> Iterator[tuple[Row, Answer]]:
    """Each row with whose answer it is. A row of Refstudy's own comes once for each system behind it."""
    if WORKER in sheet.fields and own_export.is_export(sheet):
        for row in own_export.counted_rows(path, sheet, found):
            yield from ((row, answer) for answer in own_export.answers_in(row, options))
        return
    for row in sheet.rows:
        worker = identifier(row, WORKER) if WORKER in sheet.fields else ""
        split, system = label(row, options.split), label(row, options.system)
        item, texts = identifier(row, options.item), texts_in(row, options.text)
        yield row, Answer(row.number, split, item, system, worker, texts=texts)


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


def _add_true_boxes(found: Found, path: Path, options: Options, worker: str) -> None:
    options = replace(options, system="", split="", text="")
    true: dict[str, list[Box] | None] = {}
    several = set()
    workers = {WORKER: [worker] if options.worker else [*WORKERS, worker]}
    try:
        sheet = read_table(path, _columns(options), workers | OPTIONAL, options.encoding)
    except NoHeader:
        # That error quotes the nearest row, which may have a worker's id.
        cause = f"{path}: no header has all of the columns {', '.join(options.columns)}."
        raise InputError(cause, field="true_boxes_file") from None
    for answer in _drawn(_rows(path, sheet, options, Found()), options):
        if answer.item in true:
            several.add(answer.item)
        true.setdefault(answer.item, answer.boxes)
    if not any(answer.item in true for answer in found.answers):
        raise InputError(
            f"{path}: none of its items is among those that were judged.", field="true_boxes_file"
        )
    for answer in found.answers:
        answer.true_boxes = true.get(answer.item)
    if several:
        found.notes.append(
            f"Items with several sets of true boxes, of which the first is used: {len(several):,}."
        )
