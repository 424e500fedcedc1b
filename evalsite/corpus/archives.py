"""Unpacking a zip file that nobody has vouched for, such as a zipped dataset."""

import os
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath, PureWindowsPath
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from django.template.defaultfilters import filesizeformat

from analysis.messages import message_of
from evalsite.corpus.records import Progress
from evalsite.errors import InputError

MOST_FILES = 500_000
# Annotations shrink to about a fifth, and pictures not at all.
MOST_GROWTH = 100
ALWAYS_ALLOWED = 2**26
CHUNK = 2**20


def unpack(archive: Path, folder: Path, room: int, progress: Progress) -> None:
    """Writes plain files only, all inside `folder`, and at most `room` bytes. Progress is in files."""
    try:
        with ZipFile(archive) as zipped:
            members = [(each, path) for each in zipped.infolist() if (path := _place(archive, each))]
            _require_modest(archive, [each for each, _ in members], room)
            for done, (member, path) in enumerate(members):
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                # Reading stops at the size that the member declares.
                with zipped.open(member) as source, (folder / path).open("xb") as copy:
                    while chunk := source.read(CHUNK):
                        copy.write(chunk)
                        progress(done, len(members))
    except (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
        raise InputError(f"{archive.name}: cut short, damaged or not a zip file ({error}).") from error
    except FileExistsError as error:
        raise InputError(f"{archive.name}: it holds {Path(error.filename).name} twice.") from error
    except OSError as error:
        raise InputError(f"{archive.name}: cannot be unpacked ({error.strerror}).") from error


def _place(archive: Path, member: ZipInfo) -> PurePosixPath | None:
    """None for a folder, and for what macOS adds of its own."""
    name = member.filename.replace("\\", "/")
    path = PurePosixPath(name)
    if PureWindowsPath(name).anchor or ".." in path.parts:
        raise InputError(f"{archive.name}: refused, because {name!r} in it would lie outside its folder.")
    if name.endswith("/") or not path.name or "__MACOSX" in path.parts or path.name.startswith("._"):
        return None
    if member.flag_bits & 1:
        raise InputError(f"{archive.name}: it has a password. Zip it again without one.")
    # Python unpacks the other methods with no bound on memory.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise InputError(f"{archive.name}: its compression cannot be read. Zip it again with plain Deflate.")
    return path


def _require_modest(archive: Path, members: list[ZipInfo], room: int) -> None:
    size = sum(each.file_size for each in members)
    unpacked = f"{archive.name}: it would unpack to {filesizeformat(size)}"
    if len(members) > MOST_FILES:
        raise InputError(f"{archive.name}: it holds {len(members):,} files, and the limit is {MOST_FILES:,}.")
    if size > max(ALWAYS_ALLOWED, MOST_GROWTH * archive.stat().st_size):
        raise InputError(f"{unpacked}, over {MOST_GROWTH} times its size. Zip it again without compression.")
    if size > room:
        raise InputError(f"{unpacked}, and the server has room for {filesizeformat(room)}.")


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and os.path.isfile(path)  # noqa: PTH113


@contextmanager
def unpacked(archive: Path, progress: Callable[[str], object]) -> Iterator[tuple[Path, Callable[[str], str]]]:
    """Unpack into a temporary folder, and give it with a function that names the zip in its place."""
    progress(f"Unpacking {archive}")
    with TemporaryDirectory(prefix="refstudy-") as scratch:
        folder = Path(scratch).resolve() / "zip"
        folder.mkdir()

        def in_zip(text: str | Exception) -> str:
            return message_of(text).changed(lambda plain: plain.replace(str(folder), str(archive)))

        unpack(archive, folder, shutil.disk_usage(folder).free, lambda *_: None)
        try:
            yield folder, in_zip
        except InputError as error:
            raise InputError(in_zip(error), field=error.field) from error


@contextmanager
def as_folder(path: Path) -> Iterator[Path]:
    """Give the path itself, or for a zip, a temporary folder of its files."""
    if is_zip(path):
        with unpacked(path, str) as (folder, _):
            yield folder
    else:
        yield path
