"""Finding the user's pictures, and checking each against its annotation."""

import hashlib
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import compress
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TypeVar

from tqdm import tqdm

from evalsite.corpus.copies import keep_copy
from evalsite.corpus.images import decode
from evalsite.corpus.options import IMAGES
from evalsite.corpus.readers.signatures import is_table
from evalsite.corpus.records import PictureRecord, Progress, Result
from evalsite.errors import InputError

Item = TypeVar("Item")

USUAL_PLACES = (
    "images/mscoco/images/train2014",
    "images/mscoco/train2014",
    "images/train2014",
    "images/saiapr_tc-12",
    "images",
    "train2014",
)
PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".gif")
NOT_FOUND = "was not found"


class Problem(NamedTuple):
    file_name: str
    cause: str


def usual_folders(dataset: Path) -> list[Path]:
    # A table's pictures are beside it, where its reader looks. Further off, the same name is another photo.
    if is_table(dataset):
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
        raise InputError(IMAGES, f" {images}: there is no such folder.")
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
    pictures: Sequence[PictureRecord], folders: Sequence[Path], copied: Progress
) -> tuple[dict[str, str], list[Problem]]:
    """Copy the pictures into storage. Give their names there by id, and what is wrong with the others."""
    files, problems = {}, []
    work = partial(_copy, folders=folders)
    with copying(), in_threads(work, pictures, "Copying pictures", 4 if folders else 0) as results:
        for result, picture in zip(results, pictures, strict=True):
            if isinstance(result, Problem):
                problems.append(result)
            else:
                files[picture.id] = result
            copied(len(files) + len(problems), len(pictures))
    return files, problems


@contextmanager
def copying() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"The pictures could not be stored: {error}.") from error


@contextmanager
def in_threads(
    work: Callable[[Item], Result], pictures: Collection[Item], doing: str, threads: int
) -> Iterator[Iterable[Result]]:
    """The results in order, with progress shown. Work that has not begun when the block ends is dropped."""
    pool = ThreadPoolExecutor(threads or 1)
    try:
        results = pool.map(work, pictures) if threads else map(work, pictures)
        yield tqdm(results, doing, len(pictures), unit="picture", delay=2, mininterval=1)
    finally:
        pool.shutdown(cancel_futures=True)


def changed_pictures(
    pictures: Sequence[PictureRecord], held: Mapping[str, str], folders: Sequence[Path]
) -> list[PictureRecord]:
    """Those whose file is no longer the one that we copied. `held` gives our copies' names by picture id."""

    def differs(picture: PictureRecord) -> bool:
        with suppress(decode.UnusablePictureError):
            if path := locate(picture, folders):
                return hashlib.sha256(decode.picture_bytes(path)).hexdigest() not in held[picture.id]
        return False

    with in_threads(differs, pictures, "Comparing pictures", 4) as results:
        return list(compress(pictures, results))


def _copy(picture: PictureRecord, folders: Sequence[Path]) -> str | Problem:
    content = checked_bytes(picture, folders)
    return content if isinstance(content, Problem) else keep_picture(content)


def keep_picture(content: bytes) -> str:
    """Store a picture that has been checked, and give its name in storage."""
    with decode.opened(content) as image:
        extension = decode.extension_of(image)
    return keep_copy(content, extension)


def checked_bytes(picture: PictureRecord, folders: Sequence[Path]) -> bytes | Problem:
    """Find a picture, and give its bytes if it is whole and of the annotated size."""
    path = locate(picture, folders)
    if path is None:
        return Problem(picture.file_name, NOT_FOUND)
    try:
        content = decode.picture_bytes(path)
        with decode.opened(content) as image:
            if image.size != (picture.width, picture.height):
                cause = f"is {image.width}x{image.height}, but annotated as {picture.width}x{picture.height}"
                if image.size == (picture.height, picture.width) and decode.orientation_of(image) > 4:
                    cause += ", its size once turned by its EXIF; save it with the pixels upright"
                return Problem(str(path), cause)
            decode.require_whole(image)
    except decode.UnusablePictureError as error:
        return Problem(str(path), str(error))
    return content
