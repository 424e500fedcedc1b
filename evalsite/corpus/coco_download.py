"""Downloading COCO pictures one by one. Each is attached as it comes, so a second run does only the rest."""

import re
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

import httpx

from evalsite.corpus import limits
from evalsite.corpus.lookup import require_split
from evalsite.corpus.models import Dataset, Picture
from evalsite.corpus.options import ADD_PICTURES
from evalsite.corpus.pictures import Problem, in_threads
from evalsite.corpus.records import PictureRecord, Progress
from evalsite.corpus.staged_pictures import holding_folder, keep_arrived
from evalsite.corpus.store import stored_files
from evalsite.errors import InputError
from evalsite.storage.database import writing

# COCO's own links are plain HTTP.
COCO = "http://images.cocodataset.org"
COCO_NAME = re.compile(r"(?:COCO_(?P<part>(?:train|val|test)201[45])_)?[0-9]{12}\.jpg")
AT_ONCE = 4
TRIES = 3
NAMED = 10
GIVE_UP = 12
"""Failures in a row, after which the fault is taken to be the server's or the connection's."""


def pictures_of(dataset: Dataset, splits: Sequence[str]) -> set[int]:
    """Their primary keys. With no splits, all of the dataset's."""
    if not splits:
        return set(dataset.pictures.values_list("pk", flat=True))
    for split in splits:
        require_split(dataset, split)
    return set(dataset.targets.filter(split__in=splits).values_list("object__picture", flat=True))


def lacking(dataset: Dataset, keys: Collection[int]) -> list[Picture]:
    """Those of the pictures with these primary keys that we hold no copy of."""
    wanted = [each for each in dataset.pictures.order_by("id") if each.pk in keys]
    held = stored_files(dataset, {each.source_id for each in wanted})
    missing = [each for each in wanted if each.source_id not in held]
    if foreign := [each for each in missing if not _places(each)]:
        raise InputError(
            f"{dataset} lacks pictures that are not COCO's, such as {foreign[0].file_name}, so they cannot "
            "be downloaded. ",
            ADD_PICTURES,
            ".",
        )
    return missing


def checked_source(source: str) -> str:
    try:
        url = httpx.URL(source)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.query or url.fragment:
        raise InputError(f"--from {source}: give the http:// or https:// address that has train2014/ in it.")
    return source.rstrip("/")


def fetch_pictures(pictures: Sequence[Picture], source: str, progress: Progress = lambda *_: None) -> None:
    """Attach all that can be downloaded, and then raise if that is not all."""
    attached, in_a_row, problems = 0, 0, []
    with holding_folder() as folder, httpx.Client(timeout=20, follow_redirects=True) as client:
        fetch = partial(_fetch, client, source, folder)
        with in_threads(fetch, pictures, "Downloading", AT_ONCE) as results:
            for result, picture in zip(results, pictures, strict=True):
                if isinstance(result, Problem):
                    problems.append(result)
                    in_a_row += 1
                else:
                    with writing():
                        Picture.objects.filter(pk=picture.pk).update(file=result)
                    attached, in_a_row = attached + 1, 0
                progress(attached + len(problems), len(pictures))
                if in_a_row == GIVE_UP:
                    break
    if problems:
        lines = [f"Attached {attached:,} of {len(pictures):,} pictures. Run this again to get the rest."]
        lines += [f"  {each.file_name} {each.cause}" for each in problems[:NAMED]]
        if others := len(pictures) - attached - len(problems[:NAMED]):
            lines.append(f"  and {others:,} more failed or were not tried")
        raise InputError("\n".join(lines))


def _places(picture: Picture) -> list[str]:
    """Where it may be under the server's root. The names of 2017 do not say which part they are in."""
    named = COCO_NAME.fullmatch(picture.file_name.rpartition("/")[2])
    if named is None:
        return []
    return [f"{part}/{named[0]}" for part in ([named["part"]] if named["part"] else ["train2017", "val2017"])]


def _fetch(client: httpx.Client, source: str, folder: Path, picture: Picture) -> str | Problem:
    file, cause = folder / str(picture.pk), None
    for place in _places(picture):
        if (cause := _download(client, f"{source}/{place}", file)) is None:
            record = PictureRecord(picture.source_id, picture.file_name, picture.width, picture.height)
            return keep_arrived(record, file)
    return Problem(picture.file_name, f"could not be downloaded ({cause})")


def _download(client: httpx.Client, url: str, file: Path) -> str | None:
    """Returns what went wrong, if anything."""
    for _ in range(TRIES):
        try:
            with client.stream("GET", url) as response, file.open("wb") as out:
                cause = f"HTTP {response.status_code}"
                if response.is_server_error:
                    continue
                if not response.is_success:
                    break
                for piece in response.iter_bytes():
                    if out.tell() + len(piece) > limits.PICTURE_BYTES:
                        return f"it is larger than {limits.PICTURE_BYTES // 2**20} MB"
                    out.write(piece)
                return None
        except httpx.HTTPError as error:
            cause = str(error) or type(error).__name__
    return cause
