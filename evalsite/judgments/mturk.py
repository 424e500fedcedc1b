"""MTurk's batch results: a row for each assignment, which may hold several numbered items."""

import re
from dataclasses import replace
from pathlib import Path

from analysis.messages import Message, Option
from evalsite.corpus.readers.files import parse_json
from evalsite.corpus.readers.headers import bare, plain
from evalsite.corpus.readers.tables import Row, Sheet
from evalsite.errors import InputError
from evalsite.judgments.boxes import SCORES
from evalsite.judgments.cells import is_blank, labels_in
from evalsite.judgments.choices import choices_in
from evalsite.judgments.numbered import Columns, Slot, columns_in
from evalsite.judgments.records import RATING, Box, Found, Options


def is_batch(sheet: Sheet) -> bool:
    return bool(_fixed(sheet, "HITId")) and any(plain(name).startswith("answer_") for name in sheet.header)


def _fixed(sheet: Sheet, name: str) -> str:
    """The header of one of MTurk's own columns, even if someone has put spaces in it."""
    return next((header for header in sheet.header if bare(header) == bare(name)), "")


def read_batch(path: Path, sheet: Sheet, options: Options) -> Found:
    if options.box or options.boxes or options.true_boxes_file:
        cause = f"{path}: a batch's boxes are found unaided, and its true boxes are in a column."
        raise InputError(
            cause, field="box" if options.box else "boxes" if options.boxes else "true_boxes_file"
        )
    drawn = _box_column(path, sheet, options)
    if choices := choices_in(Columns(path, sheet.header, is_batch=True), options):
        found = Found(columns=choices.columns)
        choices.read(_not_rejected(sheet, found), found)
        return found
    slots, labels = _slots(path, sheet, options, drawn), labels_in(options.labels)
    found = Found(columns=columns_in(slots) | ({"boxes": [drawn]} if drawn else {}))
    for row in _not_rejected(sheet, found):
        for slot in slots:
            values = slot.values(row, labels, found)
            # The last HIT of a batch is often not full.
            if drawn or row.has(slot.item) or any(value is not None for value in values.values()):
                answer = slot.answer(row, values)
                answer.boxes, answer.true_boxes = _boxes(row, drawn), _boxes(row, slot.true_boxes)
                found.answers.append(answer)
    return found


def _not_rejected(sheet: Sheet, found: Found) -> list[Row]:
    rows, unsure, statuses = [], 0, _fixed(sheet, "AssignmentStatus")
    for row in sheet.rows:
        status = row.text(statuses).strip().casefold()
        if status == "rejected" or (status != "approved" and _is_marked_rejected(row)):
            found.left_out["rejected"] += 1
            continue
        unsure += status not in ("approved", "submitted")
        rows.append(row)
    if unsure:
        found.notes.append(
            f"Assignments that count, though their AssignmentStatus is missing or unknown: {unsure:,}. "
            "Check that the file's cells are under the right headers."
        )
    return rows


def _is_marked_rejected(row: Row) -> bool:
    """MTurk takes any text under Reject for a reason, but whoever wrote FALSE there meant the opposite."""
    if is_blank(row, "Reject"):
        return False
    if (mark := str(row.raw("Reject")).strip()).casefold() in ("false", "no", "0", "-"):
        raise row.fault(f"Reject is {mark}. Empty the cell to keep the assignment, or give a reason there")
    return True


def _box_column(path: Path, sheet: Sheet, options: Options) -> str:
    drawn = [name for name in sheet.header if re.fullmatch("answer_.*boundingboxes", plain(name))]
    if len(drawn) > 1:
        raise InputError(f"{path}: the columns {drawn[0]} and {drawn[1]} both hold boxes. Keep one.")
    if options.true_boxes and not drawn:
        cause = f"{path}: true boxes are given, but no Answer column ends in boundingBoxes."
        raise InputError(cause, field="true_boxes")
    return drawn[0] if drawn else ""


def _slots(path: Path, sheet: Sheet, options: Options, drawn: str) -> list[Slot]:
    if not options.ratings and not drawn:
        stems = dict.fromkeys(re.sub(r"[0-9_]+$", "", h[7:]) for h in sheet.header if h.startswith("Answer."))
        question = Message(f"{path}: say which answers are ratings (", RATING, ").")
        raise InputError(question, f" It has: {', '.join(stems)}.", field="ratings")
    columns = Columns(path, sheet.header, is_batch=True)
    if drawn and any("" not in columns.find(name, "ratings") for name in options.ratings):
        raise columns.partly_numbered()
    slots = columns.slots(replace(options, item=options.item or _fixed(sheet, "HITId")))
    if drawn and (taken := slots[0].ratings.keys() & {"boxes_drawn", *SCORES}):
        cause = f"{path}: {min(taken)} is also a measure of the boxes. Rename that column."
        raise InputError(cause, field="ratings")
    if not options.item and len({slot.system for slot in slots}) > 1:
        raise InputError(
            f"{path}: a row has several systems, so say which column names the item (", Option("item"), ")."
        )
    return slots


def _boxes(row: Row, column: str) -> list[Box] | None:
    if not column or is_blank(row, column):
        return None
    listed = row.raw(column)
    if isinstance(listed, str):
        listed = parse_json(f"{row.path}, row {row.number}, {column}", listed)
    fault = row.fault(f"{column} should be a list of boxes, each with left, top, width and height as numbers")
    if not isinstance(listed, list) or not all(isinstance(box, dict) for box in listed):
        raise fault
    boxes = [[box.get(key) for key in ("left", "top", "width", "height")] for box in listed]
    if not all(type(n) in (int, float) and abs(n) < 1e9 for box in boxes for n in box):
        raise fault
    return [list(map(float, box)) for box in boxes]
