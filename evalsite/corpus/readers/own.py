"""A user's own pictures, with one table of boxes and expressions."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from analysis.messages import Message, Option
from evalsite.corpus.readers.boxes import SCALES, Frame, box_in, likely_conventions, likely_scale
from evalsite.corpus.readers.further_columns import Further, further_columns
from evalsite.corpus.readers.own_columns import columns_in_words, further_places
from evalsite.corpus.readers.own_pictures import each_upright, find_pictures, frames_of
from evalsite.corpus.readers.own_rows import Entry, read_entries
from evalsite.corpus.readers.tables import Row, Sheet
from evalsite.corpus.records import (
    BOX_CONVENTIONS,
    UNROTATED,
    Box,
    DatasetRecords,
    ObjectRecord,
    PictureRecord,
    Reading,
    ReadOptions,
    ReferenceRecord,
    TargetRecord,
)
from evalsite.errors import InputError

SPLIT = "test"
CATEGORY = "object"


def read_own(path: Path, options: ReadOptions, folders: Sequence[Path]) -> Reading:
    entries, convention, sheet, read = read_entries(path, options)
    if options.split and "split" in entries[0].row.columns:
        raise InputError(f"{path}: it has a split column, so ", Option("split"), " does not apply.")
    first_rows: dict[str, Row] = {}
    for entry in entries:
        first_rows.setdefault(entry.picture, entry.row)
    pictures = find_pictures(first_rows, path, folders)
    frames = frames_of(pictures)
    boxes = _by_box(entries, convention, frames)
    if not options.boxes:
        _require_pixels(path, entries, convention, frames)
    objects, targets = _objects_and_targets(boxes, options.split or SPLIT)
    columns, notes = _further(
        sheet, read, dict(zip((each.id for each in objects), boxes.values(), strict=True))
    )
    shown = [PictureRecord(name, name, *frame.upright) for name, frame in frames.items()]
    records = DatasetRecords(shown, objects, targets, columns=columns)
    if (turned := sum(frame.orientation > 1 for frame in frames.values())) and UNROTATED not in convention:
        turned_note = (
            f"Turned {turned:,} of {len(frames):,} pictures upright by their EXIF, and took the boxes as "
            "drawn on the upright picture. If your tool showed them unrotated, import under another "
            "name with "
        )
        notes.append(Message(turned_note, Option("boxes"), f" {convention}{UNROTATED}."))
    if targets and "id" not in entries[0].row.columns:
        notes.append(
            "There is no id column, so outputs must name a target by its picture and its box's four numbers, "
            f"as in {targets[0].id}"
        )
    return Reading(records, notes, partial(each_upright, pictures), columns=columns_in_words(read))


def _further(sheet: Sheet, read: dict[str, list[str]], boxes: Mapping[str, list[Entry]]) -> Further:
    """Read the further columns from the rows of the boxes that are targets, by those boxes' ids."""
    places = further_places(sheet, read)
    rows = (
        (key, [entry.row.cells[at] for at in places if at < len(entry.row.cells)])
        for key, entries in boxes.items()
        if any(entry.expressions for entry in entries)
        for entry in entries
    )
    header = [sheet.header[at] for at in places]
    return further_columns(header, rows, decimal_commas=sheet.rows[0].decimal_commas)


def _require_pixels(path: Path, entries: Sequence[Entry], layout: str, frames: Mapping[str, Frame]) -> None:
    """Ask about boxes that look scaled, since a header gives the order of the numbers but not their unit."""
    boxes = {(each.picture, each.numbers): frames[each.picture] for each in entries}
    # Label Studio writes the picture's size under this name, beside its percentages.
    expected = "percent" if "original_width" in entries[0].row.columns else None
    if scale := likely_scale([(numbers, frame) for (_, numbers), frame in boxes.items()], layout, expected):
        scaled, side = f"{layout}-{scale}", SCALES[scale]
        raise InputError(
            f"{path}: read as pixels, every box lies in the top-left {side}x{side} of its picture, so the "
            f"numbers may be {BOX_CONVENTIONS[scaled]}. If they are, give ",
            Option("boxes"),
            f" {scaled}. If they are pixels, give ",
            Option("boxes"),
            f" {layout}.",
        )


def _by_box(
    entries: Sequence[Entry], convention: str, frames: Mapping[str, Frame]
) -> dict[tuple[str, Box], list[Entry]]:
    grouped = defaultdict(list)
    for entry in entries:
        box = box_in(entry.numbers, convention, frames[entry.picture])
        if box is None:
            raise entry.row.fault(_misfit(entry, entries, convention, frames))
        grouped[entry.picture, box].append(entry)
    return grouped


def _misfit(entry: Entry, entries: Sequence[Entry], convention: str, frames: Mapping[str, Frame]) -> str:
    frame = frames[entry.picture]
    width, height = frame[:2] if UNROTATED in convention else frame.upright
    cause = (
        f"read as {BOX_CONVENTIONS[convention]}, the box [{', '.join(_written(entry))}] is outside "
        f"{entry.picture} ({width}x{height}), or no larger than a pixel"
    )
    likely = likely_conventions([(each.numbers, frames[each.picture]) for each in entries], convention)
    if not likely:
        return f"{cause}. No other convention fits every row: check this one, and that no picture was resized"
    advice = [Message(f"{BOX_CONVENTIONS[name]} (", Option("boxes"), f" {name})") for name in likely]
    return Message(f"{cause}. The boxes all fit if they are ", Message("; or ").join(advice))


def _written(entry: Entry) -> list[str]:
    return [f"{number + 0.0:.12g}" for number in entry.numbers]


def _objects_and_targets(
    boxes: Mapping[tuple[str, Box], list[Entry]], usual_split: str
) -> tuple[list[ObjectRecord], list[TargetRecord]]:
    objects, targets = [], []
    taken: dict[str, Row] = {}
    for (picture, box), entries in boxes.items():
        row = entries[0].row
        texts = [text for entry in entries for text in entry.expressions]
        given = {field: _agreed(entries, field) for field in ("id", "category", "split")}
        for field in ("id", "split"):
            if texts and field in row.columns and not given[field]:
                raise row.fault(f"{field} is empty, and a box with an expression needs one")
        # Unlike a row number, this stays the same when rows are sorted, added or removed.
        key = given["id"] or f"{picture}@{'_'.join(min(map(_written, entries)))}"
        if (other := taken.setdefault(key, row)) is not row:
            raise row.fault(f"row {other.number} gives the id {key} to another box")
        objects.append(ObjectRecord(key, picture, given["category"] or CATEGORY, box))
        if texts:
            references = [ReferenceRecord(f"{key}#{n}", text, text) for n, text in enumerate(texts, 1)]
            targets.append(TargetRecord(key, key, given["split"] or usual_split, references))
    return objects, targets


def _agreed(entries: Sequence[Entry], field: str) -> str:
    """What the rows of one box say. It is enough that one of them does."""
    value, source = "", 0
    for row in (entry.row for entry in entries if entry.row.has(field)):
        said = row.id(field) if field == "id" else unicodedata.normalize("NFC", row.id(field))
        if value and said != value:
            advice = ". An id names a box: rename a column that numbers the rows" if field == "id" else ""
            raise row.fault(f"{field} is {said!r}, but row {source} has {value!r} for the same box{advice}")
        value, source = said, row.number
    return value
