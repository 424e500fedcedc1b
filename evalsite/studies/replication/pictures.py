"""Finding a replication's pictures, in the user's folders or among those that this home holds."""

import hashlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from evalsite.corpus.copies import held_among
from evalsite.corpus.models import Picture
from evalsite.corpus.options import IMAGES
from evalsite.corpus.pictures import NOT_FOUND, Problem, checked_bytes, copy_pictures, in_threads
from evalsite.corpus.records import PictureRecord
from evalsite.errors import InputError
from evalsite.studies.replication.package import Package

MOST_NAMED = 10


class Pictures(NamedTuple):
    held: dict[str, str]
    """The storage names, by id, of those whose very files are stored already."""
    found: list[PictureRecord]
    """The others, which are in `folders`."""
    folders: Sequence[Path]
    changed: list[str]
    """The names of those whose files are not the original's."""

    @property
    def differences(self) -> list[str]:
        said = "Pictures of the right size whose files are not the original's, as after re-encoding"
        return [f"{said}: {len(self.changed):,} ({_some(self.changed, ', ')})."] * bool(self.changed)

    def stored(self) -> dict[str, str]:
        """Store those that are not held yet, and give the storage names of all."""
        files, problems = copy_pictures(self.found, self.folders, lambda *_: None)
        _refuse(problems, len(self.held) + len(self.found))
        return self.held | files


def digest_in(file: str) -> str:
    """Give the SHA-256 of a stored picture, which is named by it."""
    return PurePosixPath(file).stem


def find_pictures(package: Package, folders: Sequence[Path]) -> Pictures:
    """Check every picture, and refuse if any is missing, damaged or of another size."""
    digests, held = {each.id: each.sha256 for each in package.pictures}, _held(package)
    others = [each.record for each in package.pictures if each.id not in held]
    with in_threads(partial(_digest, folders=folders), others, "Checking pictures", 4) as results:
        found = list(results)
    _refuse([each for each in found if isinstance(each, Problem)], len(digests))
    changed = [each.file_name for each, its in zip(others, found, strict=True) if its != digests[each.id]]
    return Pictures(held, others, folders, changed)


def _held(package: Package) -> dict[str, str]:
    rows = Picture.objects.exclude(file="").values_list("file", "width", "height")
    files = {(digest_in(file), *size): file for file, *size in rows.iterator()}
    named = {each.id: files.get((each.sha256, each.width, each.height), "") for each in package.pictures}
    there = held_among(set(named.values()) - {""})
    return {key: file for key, file in named.items() if file in there}


def _digest(picture: PictureRecord, folders: Sequence[Path]) -> str | Problem:
    content = checked_bytes(picture, folders)
    return content if isinstance(content, Problem) else hashlib.sha256(content).hexdigest()


def _refuse(problems: list[Problem], total: int) -> None:
    if problems:
        # A wrong size is rarer than a missing file, and must not be lost among those.
        causes = [" ".join(each) for each in sorted(problems, key=lambda each: each.cause == NOT_FOUND)]
        raise InputError(
            f"Of the study's {total:,} pictures, {len(problems):,} cannot be used: {_some(causes, '; ')}. "
            "Nothing was made. Check ",
            IMAGES,
            ". The export's replication.json lists every picture with its size.",
            field="images",
        )


def _some(names: list[str], between: str) -> str:
    more = len(names) - MOST_NAMED
    return between.join([*names[:MOST_NAMED], *[f"and {more:,} more"] * (more > 0)])
