"""The pictures that a user's own table names."""

import os
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from evalsite.corpus.images import decode
from evalsite.corpus.images.orientation import keep_upright
from evalsite.corpus.options import IMAGES
from evalsite.corpus.pictures import Result, copying, in_threads
from evalsite.corpus.readers.boxes import Frame
from evalsite.corpus.readers.tables import Row

BESIDE_THE_TABLE = (".", "images", "pictures", "photos")


class Found(NamedTuple):
    row: Row
    """The first that names it."""
    path: Path


def find_pictures(rows: Mapping[str, Row], folders: Sequence[Path]) -> dict[str, Found]:
    found: dict[str, Found] = {}
    names: dict[Path, str] = {}
    for name, row in rows.items():
        path = _find(name, row, folders)
        if (other := names.setdefault(path, name)) != name:
            raise row.fault(f"{name} and {other} (row {rows[other].number}) both lead to {path}")
        found[name] = Found(row, path)
    return found


def _find(name: str, row: Row, folders: Sequence[Path]) -> Path:
    steps = [step for step in name.split("/") if step]
    if ".." in steps:
        raise row.fault(f"{name} leads out of the pictures' folder. Write it without '..', and give ", IMAGES)
    # A path from another computer ends as ours does. On Windows, a step with a colon is a drive.
    tails = ["/".join(steps[n:]) for n in range(max(len(steps) - 20, 0), len(steps))]
    for tail in tails:
        # macOS stores an accent apart from its letter.
        spellings = dict.fromkeys([tail, *(unicodedata.normalize(form, tail) for form in ("NFC", "NFD"))])
        places = (folder / each for folder in folders for each in spellings if ":" not in tail)
        if path := next(filter(os.path.isfile, places), None):
            return path
    raise row.fault(f"the picture {name[:200]} was not found. Put it beside the table, or give ", IMAGES)


def frames_of(pictures: Mapping[str, Found]) -> dict[str, Frame]:
    return _each(pictures, _frame, "Checking pictures")


def keep_pictures(pictures: Mapping[str, Found]) -> dict[str, str]:
    with copying():
        return _each(pictures, keep_upright, "Copying pictures")


def _frame(content: bytes) -> Frame:
    with decode.opened(content) as image:
        width, height = image.size
        decode.require_whole(image)
        return Frame(width, height, decode.orientation_of(image))


def _each(pictures: Mapping[str, Found], work: Callable[[bytes], Result], doing: str) -> dict[str, Result]:
    def one(found: Found) -> Result:
        try:
            return work(decode.picture_bytes(found.path))
        except decode.UnusablePictureError as error:
            raise found.row.fault(f"{found.path} {error}") from error

    # Two at a time, as a picture at the limit takes over a gigabyte to turn.
    with in_threads(one, pictures.values(), doing, 2) as results:
        return dict(zip(pictures, results, strict=True))
