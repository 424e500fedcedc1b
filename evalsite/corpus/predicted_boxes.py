"""Judging the boxes that an outside model predicted for expressions."""

from collections.abc import Sequence
from typing import NamedTuple

from analysis.boxes import iou
from analysis.messages import Message, Option
from analysis.scores.model_scores import HIT_IOU
from evalsite.corpus.readers.boxes import Frame, Numbers, box_in, likely_conventions, likely_scale
from evalsite.corpus.readers.own_rows import BOXES, box_numbers, convention_of
from evalsite.corpus.readers.scores import EMPTY_BOXES, ScoreOptions, ScoreSheet
from evalsite.corpus.readers.tables import Row
from evalsite.corpus.records import LAYOUTS, Box
from evalsite.errors import InputError

MOST_MISFITS = 0.1
"""A model's box may stray over the edge. If more than this share do, they are being misread."""


class Predicted(NamedTuple):
    row: Row
    frame: Frame
    target: Box


def hits_of(file: ScoreSheet, rows: Sequence[Predicted], options: ScoreOptions) -> list[float | None]:
    """Give 1 for each box that hits its target, 0 for a miss, and None where there is no result."""
    convention = convention_of(file.path, file.box, options.boxes)
    numbers = [_numbers(each.row, file.box, convention, options) for each in rows]
    given = [(own, each.frame) for own, each in zip(numbers, rows, strict=True) if own]
    _check_convention(file, given, convention, options)
    hits: list[float | None] = []
    for own, (_, frame, target) in zip(numbers, rows, strict=True):
        box = box_in(own, convention, frame, cut=True) if own else None
        is_skipped = own is None and options.empty == "skip"
        hits.append(None if is_skipped else float(box is not None and iou(box, target) >= HIT_IOU))
    return hits


def _numbers(row: Row, columns: tuple[str, ...], convention: str, options: ScoreOptions) -> Numbers | None:
    if any(row.has(name) and row.raw(name) not in ([], "[]") for name in columns):
        return box_numbers(row, columns, convention)
    if not options.empty:
        meanings = " or ".join(f"{name} ({words})" for name, words in EMPTY_BOXES.items())
        raise row.fault("the box is empty. Say what that means with ", Option("empty"), f": {meanings}")
    return None


def _check_convention(
    file: ScoreSheet, boxes: Sequence[tuple[Numbers, Frame]], convention: str, options: ScoreOptions
) -> None:
    """Refuse boxes that do not fit their pictures as they were read, or that look scaled."""
    # Four zeros are how many programs write that they found nothing.
    boxes = [(numbers, frame) for numbers, frame in boxes if any(numbers)]
    misfits = sum(box_in(numbers, convention, frame) is None for numbers, frame in boxes)
    if misfits > MOST_MISFITS * len(boxes) and not (options.boxes and options.confirm):
        likely = [name for name in likely_conventions(boxes, convention) if name in LAYOUTS]
        advice = [Message("They all fit with ", BOXES, f" {name}. ") for name in likely]
        raise InputError(
            f"{file.path}: read as {LAYOUTS[convention]}, {misfits:,} of {len(boxes):,} boxes reach outside "
            "their pictures or are at most a pixel. ",
            *advice,
            "If they were read rightly, give ",
            BOXES,
            f" {convention} and ",
            Option("confirm", "The ids and boxes are right"),
            ".",
        )
    if boxes and not options.boxes and (scale := likely_scale(boxes, convention)):
        said = f"{file.path}: every box lies in the top-left corner of its picture. Give "
        raise InputError(said, BOXES, f" {convention}-{scale} if they are scaled, or {convention} if not.")
