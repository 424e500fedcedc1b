"""The files that a backup holds beside the database."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files.storage import default_storage

from evalsite.backups.archive import is_backup
from evalsite.backups.disk import SCRATCH
from generators.manifest import NAME

LEFT_OUT = (
    *("refstudy.sqlite3*", "secret-key*", "files/pictures"),  # each is read in its own way
    *("cache", "features", "transfers/*.*"),  # made again when asked for
    *("address", "broker", "files/incoming", ".*lock", "models/*/lock", "models/*/partial.tmp"),
    *("backups", "lost+found", f"*{SCRATCH}*"),
)


def stored_pictures(folder: str = "pictures") -> Iterator[str]:
    """None is ever changed or removed, so a list made after a snapshot has all that the snapshot names."""
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        yield from (f"{folder}/{name}" for name in sorted(files))
        for name in sorted(folders):
            yield from stored_pictures(f"{folder}/{name}")


def home_files(folder: Path | None = None) -> Iterator[tuple[str, IO[bytes]]]:
    """Each by its path within the home, and open until the next is asked for."""
    folder = folder or settings.HOME
    if folder.parent == settings.HOME / "models":
        yield from _model_files(folder)
        return
    for path in _kept_in(folder):
        # A job's upload is removed when the job ends.
        with suppress(FileNotFoundError):
            if path.is_dir():
                yield from home_files(path)
            elif path.is_file() and not is_backup(path):
                with path.open("rb") as file:
                    yield _name(path), file


def _model_files(folder: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """Training removes tensors only after it has replaced the description, and an open file outlives that."""
    while True:
        described = _description(folder)
        with ExitStack() as stack:
            opened = []
            for path in filter(Path.is_file, _kept_in(folder)):
                with suppress(FileNotFoundError):
                    opened.append((_name(path), stack.enter_context(path.open("rb"))))
            if _description(folder) == described:
                yield from opened
                return


def _description(folder: Path) -> bytes | None:
    return (folder / NAME).read_bytes() if (folder / NAME).exists() else None


def _kept_in(folder: Path) -> list[Path]:
    stored = [Path(settings.MEDIA_ROOT) / name for name in ("pictures", "incoming")]
    others = (path for path in sorted(folder.iterdir()) if path not in stored)
    return [path for path in others if not any(fnmatch(_name(path), each) for each in LEFT_OUT)]


def _name(path: Path) -> str:
    return path.relative_to(settings.HOME).as_posix()
