"""The pictures that a user's own table names."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, partial
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from analysis.messages import Remedy
from evalsite.corpus.images import decode
from evalsite.corpus.images.orientation import upright
from evalsite.corpus.options import IMAGES
from evalsite.corpus.pictures import in_threads
from evalsite.corpus.readers.boxes import Frame
from evalsite.corpus.readers.tables import Row
from evalsite.corpus.records import Result

BESIDE_THE_TABLE = (".", "images", "pictures", "photos")
SUPPLY = Remedy("Put it beside the table, or give ", "Upload it with the table, or under ")


class Found(NamedTuple):
    row: Row
    """The first that names it."""
    path: Path


def find_pictures(rows: Mapping[str, Row], table: Path, given: Sequence[Path]) -> dict[str, Found]:
    """Look in the folders that were given and beside the table, and then at any depth in those given."""
    folders = [*given, *(table.parent / each for each in BESIDE_THE_TABLE)]
    deeper = cache(partial(_files_under, given))
    found: dict[str, Found] = {}
    names: dict[Path, str] = {}
    for name, row in rows.items():
        path = _find(name, row, folders) or _find_deeper(name, row, deeper())
        if (other := names.setdefault(path, name)) != name:
            raise row.fault(f"{name} and {other} (row {rows[other].number}) both lead to {path}")
        found[name] = Found(row, path)
    return found


def _find(name: str, row: Row, folders: Sequence[Path]) -> Path | None:
    steps = [step for step in name.split("/") if step]
    if ".." in steps:
        raise row.fault(f"{name} leads out of the pictures' folder. Write it without '..'. ", SUPPLY, IMAGES)
    # A path from another computer ends as ours does. On Windows, a step with a colon is a drive.
    tails = ["/".join(steps[n:]) for n in range(max(len(steps) - 20, 0), len(steps))]
    for tail in tails:
        # macOS stores an accent apart from its letter.
        spellings = dict.fromkeys([tail, *(unicodedata.normalize(form, tail) for form in ("NFC", "NFD"))])
        places = (folder / each for folder in folders for each in spellings if ":" not in tail)
        if path := next(filter(os.path.isfile, places), None):
            return path
    return None


def _files_under(folders: Sequence[Path]) -> dict[str, set[Path]]:
    """List the files at any depth in these folders, by name."""
    files = defaultdict(set)
    for folder in folders:
        for path in filter(os.path.isfile, folder.rglob("*")):
            files[unicodedata.normalize("NFC", path.name)].add(path)
    return files


def _find_deeper(name: str, row: Row, files: Mapping[str, set[Path]]) -> Path:
    """Find the one file whose path ends as the table writes it. Of a full path, only the name counts."""
    written = PureWindowsPath(unicodedata.normalize("NFC", name))
    ending = f"/{written.name if written.anchor else written.as_posix()}"
    named = sorted(files.get(written.name, ()))
    paths = [path for path in named if unicodedata.normalize("NFC", path.as_posix()).endswith(ending)]
    if len(paths) > 1:
        raise row.fault(
            f"the picture {name} could be {paths[0]} or {paths[1]}. Write its folder in the table"
        )
    if not paths:
        raise row.fault(f"the picture {name[:200]} was not found. ", SUPPLY, IMAGES)
    return paths[0]


def frames_of(pictures: Mapping[str, Found]) -> dict[str, Frame]:
    return _each(pictures, _frame, "Checking pictures")


def each_upright(
    pictures: Mapping[str, Found], ids: Collection[str], work: Callable[[bytes], Result]
) -> dict[str, Result]:
    """Supply a table's pictures as they are to be stored: see `records.SuppliedPictures`."""
    return _each(
        {key: pictures[key] for key in ids}, lambda content: work(upright(content)), "Reading pictures"
    )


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
