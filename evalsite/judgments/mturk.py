"""MTurk's batch results: a row for each assignment, which may hold several numbered items."""

import re
from collections import Counter
from pathlib import Path

from analysis.messages import Message, Option
from evalsite.corpus.readers.files import parse_json
from evalsite.corpus.readers.headers import bare, plain
from evalsite.corpus.readers.tables import Row, Sheet
from evalsite.errors import InputError
from evalsite.judgments.boxes import SCORES
from evalsite.judgments.cells import WORKER, is_blank, label, rating
from evalsite.judgments.records import RATING, Answer, Box, Found, Options

Numbered = dict[str, str]
"""Headers by their number. One that has none is under the empty text."""


def is_batch(sheet: Sheet) -> bool:
    return bool(_fixed(sheet, "HITId")) and any(plain(name).startswith("answer_") for name in sheet.header)


def _fixed(sheet: Sheet, name: str) -> str:
    """The header of one of MTurk's own columns, even if someone has put spaces in it."""
    return next((header for header in sheet.header if bare(header) == bare(name)), "")


def read_batch(path: Path, sheet: Sheet, options: Options) -> Found:
    if options.box or options.boxes or options.true_boxes_file:
        raise InputError(f"{path}: a batch's boxes are found unaided, and its true boxes are in a column.")
    ratings = {plain(name).removeprefix("answer_"): _find(path, sheet, name) for name in options.ratings}
    drawn = _box_column(path, sheet, options)
    if drawn and (taken := ratings.keys() & {"boxes_drawn", *SCORES}):
        raise InputError(f"{path}: {min(taken)} is also a measure of the boxes. Rename that column.")
    if not ratings and not drawn:
        stems = dict.fromkeys(re.sub(r"[0-9_]+$", "", h[7:]) for h in sheet.header if h.startswith("Answer."))
        question = Message(f"{path}: say which answers are ratings (", RATING, ").")
        raise InputError(question, f" It has: {', '.join(stems)}.", field="ratings")
    numbers = sorted({number for columns in ratings.values() for number in columns}) or [""]
    if numbers != [""] and (drawn or "" in numbers):
        raise InputError(f"{path}: some of these answers are numbered and some are not. Import each apart.")
    names = options.item or _fixed(sheet, "HITId"), options.system, options.split, options.true_boxes
    items, systems, splits, truths = (_for_each(path, sheet, name, numbers) for name in names)
    if not options.item and len(set(systems.values())) > 1:
        raise InputError(
            f"{path}: a row has several systems, so say which column names the item (", Option("item"), ")."
        )
    unnamed = len(numbers) > 1 and len({(items[number], systems[number]) for number in numbers}) == 1
    found, unsure, statuses = Found(), 0, _fixed(sheet, "AssignmentStatus")
    for row in sheet.rows:
        status = row.text(statuses).strip().casefold()
        if status == "rejected" or (status != "approved" and row.has("Reject")):
            found.left_out["rejected"] += 1
            continue
        unsure += status not in ("approved", "submitted")
        for number in numbers:
            values = {
                name: rating(row, columns[number], name, found)
                for name, columns in ratings.items()
                if number in columns
            }
            # The last HIT of a batch is often not full.
            if not drawn and not row.has(items[number]) and all(v is None for v in values.values()):
                continue
            item = row.id(items[number]) + (f"#{number}" if unnamed else "")
            whose = label(row, splits[number]), item, label(row, systems[number]), row.id(WORKER)
            boxes = _boxes(row, drawn), _boxes(row, truths[number])
            found.answers.append(Answer(row.number, *whose, values, *boxes))
    if unsure:
        found.notes.append(
            f"Assignments that count, though their AssignmentStatus is missing or unknown: {unsure:,}. "
            "Check that the file's cells are under the right headers."
        )
    return found


def _box_column(path: Path, sheet: Sheet, options: Options) -> str:
    drawn = [name for name in sheet.header if re.fullmatch("answer_.*boundingboxes", plain(name))]
    if len(drawn) > 1:
        raise InputError(f"{path}: the columns {drawn[0]} and {drawn[1]} both hold boxes. Keep one.")
    if options.true_boxes and not drawn:
        raise InputError(f"{path}: true boxes are given, but no Answer column ends in boundingBoxes.")
    return drawn[0] if drawn else ""


def _find(path: Path, sheet: Sheet, name: str, numbered_first: bool = False) -> Numbered:
    """`Input.` and `Answer.` may be left off the name."""
    found = []
    for start in ("", "input_", "answer_"):
        pattern = re.compile(re.escape(start + plain(name)) + r"(?:_?([0-9]+(?:_[0-9]+)*))?")
        matches = [(m[1] or "", header) for header in sheet.header if (m := pattern.fullmatch(plain(header)))]
        if twice := [number for number, count in Counter(n for n, _ in matches).items() if count > 1]:
            raise InputError(f"{path}: two columns are named {name}{twice[0]}. Rename or remove one.")
        if matches:
            found.append(dict(matches))
    if not found:
        own = (header for header in sheet.header if header.startswith(("Input.", "Answer.")))
        stems = ", ".join(dict.fromkeys(re.sub(r"[0-9_]+$", "", header) for header in own))
        raise InputError(f"{path}: no column is named {name}. It has: {stems}.")
    if len(found) > 1:
        both = " and ".join(next(iter(columns.values())) for columns in found)
        raise InputError(f"{path}: {name} could be {both}. Give it with Input. or Answer. in front.")
    if "" in found[0] and not (numbered_first and len(found[0]) > 1):
        return {"": found[0][""]}
    if any(re.search(r"\.[0-9]+$", header) for header in found[0].values()):
        raise InputError(f"{path}: {name} seems to have a column for each radio button. Join them into one.")
    return found[0]


def _for_each(path: Path, sheet: Sheet, name: str, numbers: list[str]) -> Numbered:
    """The column that goes with each numbered answer: `fluency23` has `id23`, or else `id2`, or else `id`."""
    columns = _find(path, sheet, name, any(numbers)) if name else {"": ""}
    if list(columns) == [""]:
        return dict.fromkeys(numbers, columns[""])
    columns.pop("", None)
    exact, chosen = bool(columns.keys() & set(numbers)), {}
    for number in numbers:
        fitting = [n for n in columns if (n == number if exact else _leads(n, number))]
        if len(fitting) != 1:
            answers = f"the answers numbered {number}" if number else "answers that have no number"
            raise InputError(f"{path}: it is not clear which {name} column goes with {answers}.")
        chosen[number] = columns[fitting[0]]
    return chosen


def _leads(start: str, number: str) -> bool:
    return number.startswith(f"{start}_" if "_" in number else start)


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
