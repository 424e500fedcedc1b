"""What every reader produces, whatever the format. Ids are the source's own, as text."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from pydantic_core import to_json

Result = TypeVar("Result")
Box = tuple[float, float, float, float]
"""x, y, width and height, in the pixels of the picture as annotated."""
Progress = Callable[[int, int], object]
"""Hears how many pictures or files are done, and of how many."""
Columns = Mapping[str, Mapping[str, str]]
"""A dataset's further columns by name, each with its values by target id. An empty cell has no entry."""


class PictureRecord(NamedTuple):
    id: str
    file_name: str
    width: int
    height: int


class ObjectRecord(NamedTuple):
    id: str
    picture_id: str
    category: str
    box: Box
    crowd: bool = False
    mask: Any = None


class ReferenceRecord(NamedTuple):
    id: str
    text: str
    raw: str


class TargetRecord(NamedTuple):
    id: str
    object_id: str
    split: str
    references: Sequence[ReferenceRecord]


class DatasetRecords(NamedTuple):
    """A whole dataset. Its reader has checked that ids are unique and that each one referred to exists."""

    pictures: Sequence[PictureRecord]
    objects: Sequence[ObjectRecord]
    targets: Sequence[TargetRecord]
    scheme: str = ""
    columns: Columns = {}
    """They are no part of the fingerprint, so that a stored dataset can gain them."""


LAYOUTS = {
    "xywh": "left, top, width and height in pixels",
    "xyxy": "corners in pixels",
    "cxcywh": "centre and size in pixels",
    "xyxy-inclusive": "inclusive corners, which count the last pixel",
    "xywh-normalised": "left, top, width and height, normalised to 0-1",
    "xyxy-normalised": "corners, normalised to 0-1",
    "cxcywh-normalised": "centre and size, normalised to 0-1",
    "xywh-percent": "left, top, width and height, in percent of the picture",
    "xyxy-percent": "corners, in percent of the picture",
    "cxcywh-percent": "centre and size, in percent of the picture",
    "xywh-1000": "left, top, width and height, scaled to 0-1000",
    "xyxy-1000": "corners, scaled to 0-1000",
    "cxcywh-1000": "centre and size, scaled to 0-1000",
    "yxyx-1000": "corners with y before x, scaled to 0-1000",
}
UNROTATED = "-unrotated"
BOX_CONVENTIONS = LAYOUTS | {
    name + UNROTATED: f"{words}, in the unrotated frame that the camera stored"
    for name, words in LAYOUTS.items()
}
"""What `ReadOptions.boxes` may be, each with its meaning in words."""
PLACEHOLDERS = {"empty": "an empty cell", "text": "text, as typed"}
"""What `ReadOptions.placeholders` may be: the meaning of a cell such as NA or null."""


class ReadOptions(NamedTuple):
    """What the files cannot say for themselves."""

    scheme: str | None = None
    boxes: str | None = None
    split: str | None = None
    format: str | None = None
    part: str | None = None
    """Which dataset, of several."""
    text_column: str | None = None
    encoding: str | None = None
    placeholders: str | None = None


class SuppliedPictures(Protocol):
    """The pictures that a reader has found and checked itself. A reader never stores them."""

    def __call__(self, ids: Collection[str], work: Callable[[bytes], Result]) -> dict[str, Result]:
        """Call `work` with the bytes to store of each of these that is usable, and give its results by id."""


class Reading(NamedTuple):
    records: DatasetRecords
    notes: Sequence[str] = ()
    """Warnings, such as counts of what was skipped."""
    pictures: SuppliedPictures | None = None
    folders: Sequence[Path] = ()
    """Further places to look for pictures."""
    schemes: Mapping[str, str] = {}
    """The name of each split scheme's file, for the one that was read and those beside it."""
    columns: str = ""
    """For a table, the sentence that says which columns were read."""


class OutputRecord(NamedTuple):
    target_id: str
    text: str


def by_column(targets: Iterable[tuple[str, Mapping[str, str]]]) -> Columns:
    """Gather columns from each target's id and values."""
    columns = defaultdict[str, dict[str, str]](dict)
    for key, values in targets:
        for name, value in values.items():
            columns[name][key] = value
    return dict(columns)


def by_target(columns: Columns) -> Mapping[str, Mapping[str, str]]:
    """Give the values of each target that has any, by its id and the column's name."""
    return by_column(columns.items())


def listed(names: Collection[str]) -> str:
    """Name some columns in a message."""
    more = f" and {len(names) - 10:,} more" if len(names) > 10 else ""
    return ", ".join(repr(name[:40]) for name in list(names)[:10]) + more


def fingerprint(records: DatasetRecords) -> str:
    """The same for the same pictures, objects and targets, however the files were ordered or spaced."""
    digest = hashlib.sha256()
    for rows in (records.pictures, records.objects, records.targets):
        ordered = sorted(rows, key=lambda row: row.id)
        for start in range(0, len(ordered), 1000):
            digest.update(to_json([tuple(row) for row in ordered[start : start + 1000]]))
        digest.update(b"\n")
    return digest.hexdigest()
