"""Finding the user's pictures, and checking each against its annotation."""

import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from tqdm import tqdm

from evalsite.corpus import decoding
from evalsite.corpus.copies import keep_copy
from evalsite.corpus.records import PictureRecord
from evalsite.errors import InputError

USUAL_PLACES = (
    "images/mscoco/images/train2014",
    "images/mscoco/train2014",
    "images/train2014",
    "images/saiapr_tc-12",
    "images",
    "train2014",
)
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".jsonl", ".ndjson")
NOT_FOUND = "was not found"


class Problem(NamedTuple):
    file_name: str
    cause: str


def usual_folders(dataset: Path) -> list[Path]:
    # A table's pictures are beside it, where its reader looks. Further off, the same name is another photo.
    if dataset.suffix.lower() in TABLE_SUFFIXES and not os.path.isdir(dataset):  # noqa: PTH112
        return []
    if os.path.isfile(dataset):  # noqa: PTH113
        return _around_coco_file(dataset)
    # A dataset folder may be a link, with the pictures beside either end of it.
    roots = [dataset.resolve().parent, Path(os.path.normpath(dataset.absolute())).parent, dataset]
    return _existing([root / place for root in roots for place in USUAL_PLACES] + [dataset])


def _around_coco_file(file: Path) -> list[Path]:
    """COCO itself has annotations/instances_val2017.json beside val2017/ or images/val2017/."""
    folder, part = file.absolute().parent, file.stem.removeprefix("instances_")
    own = [root / place for root in (folder.parent, folder) for place in (part, f"images/{part}")]
    # Other datasets' pictures may have the same names, so the nearest places come first.
    return _existing([*own, folder, folder / "images", *usual_folders(folder)])


def folders_under(images: Path) -> list[Path]:
    """The user may name the pictures' own folder, or any above it in one of the usual layouts."""
    if not os.path.isdir(images):  # noqa: PTH112
        raise InputError(f"--images {images}: there is no such folder.")
    places = [place.split("/") for place in USUAL_PLACES]
    return _existing([images, *(images.joinpath(*steps[n:]) for steps in places for n in range(len(steps)))])


def _existing(folders: list[Path]) -> list[Path]:
    return list(filter(os.path.isdir, dict.fromkeys(folders)))


def locate(picture: PictureRecord, folders: Sequence[Path]) -> Path | None:
    if not folders:
        return None
    given = PurePosixPath(picture.file_name.replace("\\", "/"))
    stays_inside = not given.is_absolute() and ".." not in given.parts and ":" not in picture.file_name
    names = [str(given), given.name] if stays_inside else [given.name]
    # RefCLEF's pictures have numbers too, and one of COCO's with the same number is another picture.
    if picture.id.isdecimal() and not re.fullmatch(r"[0-9]+/images/[0-9]+\.jpg", str(given)):
        names += [f"COCO_train2014_{picture.id:0>12}.jpg", f"{picture.id:0>12}.jpg"]
    # Unlike Path.is_file, this answers False for a name that is too long.
    return next(filter(os.path.isfile, (folder / name for name in names for folder in folders)), None)


def copy_pictures(
    pictures: Sequence[PictureRecord],
    folders: Sequence[Path],
    copied: Callable[[int, int], object] = lambda *_: None,
) -> tuple[dict[str, str], list[Problem]]:
    """Storage names by picture id, and what is wrong with the others."""
    files, problems = {}, []
    pool = ThreadPoolExecutor(4)
    try:
        mapped = pool.map if folders else map
        results = mapped(lambda picture: _copy(picture, folders), pictures)
        shown = tqdm(results, "Copying pictures", len(pictures), unit="picture", delay=2, mininterval=1)
        for result, picture in zip(shown, pictures, strict=True):
            if isinstance(result, Problem):
                problems.append(result)
            else:
                files[picture.id] = result
            copied(len(files) + len(problems), len(pictures))
    except OSError as error:
        raise InputError(f"The pictures could not be copied into REFSTUDY_HOME: {error}.") from error
    finally:
        pool.shutdown(cancel_futures=True)
    return files, problems


def _copy(picture: PictureRecord, folders: Sequence[Path]) -> str | Problem:
    path = locate(picture, folders)
    if path is None:
        return Problem(picture.file_name, NOT_FOUND)
    try:
        content = decoding.picture_bytes(path)
        with decoding.opened(content) as image:
            if image.size != (picture.width, picture.height):
                cause = f"is {image.width}x{image.height}, but annotated as {picture.width}x{picture.height}"
                if image.size == (picture.height, picture.width) and decoding.orientation_of(image) > 4:
                    cause += ", its size once turned by its EXIF; save it with the pixels upright"
                return Problem(str(path), cause)
            decoding.require_whole(image)
            extension = decoding.extension_of(image)
    except decoding.UnusablePictureError as error:
        return Problem(str(path), str(error))
    return keep_copy(content, extension)
