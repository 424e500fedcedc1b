"""The files that a backup holds beside the database."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from io import BufferedReader
from pathlib import Path, PurePosixPath
from typing import TypeVar

from django.conf import settings
from django.core.files.storage import default_storage
from filelock import FileLock
from tqdm import tqdm

from evalsite.backups.archive import PICTURES, is_backup
from evalsite.backups.disk import SCRATCH
from generators.manifest import NAME

Result = TypeVar("Result")
AT_ONCE = 32
WITHDRAWALS = "withdrawals"
"""The folder of the home that records withdrawals."""

LEFT_OUT = (
    *("/refstudy.sqlite3*", "/secret-key*", "/files/pictures"),  # each is read in its own way
    *("/cache", "/features", "/transfers/*.*"),  # made again when asked for
    *("/address", "/broker", "/files/incoming", "/.*lock", "/models/*/lock", "/models/*/partial.tmp"),
    *("/replies/locks", "/replies/*/*.tmp"),
    *("/backups", "lost+found", f"{SCRATCH}*"),
)


def files_lock(timeout: float = -1) -> FileLock:
    """Make the lock that keeps deleted things' files in place while a backup may still need them."""
    return FileLock(settings.HOME / ".files-lock", timeout=timeout)


def stored_pictures() -> list[str]:
    """List the pictures. Under `files_lock`, this has all that an earlier snapshot names."""
    if hasattr(default_storage, "names_under"):
        return sorted(default_storage.names_under(PICTURES))
    folders = default_storage.listdir(PICTURES)[0] if default_storage.exists(PICTURES) else []
    return sorted(
        f"{PICTURES}{at}/{name}" for at in folders for name in default_storage.listdir(PICTURES + at)[1]
    )


def read_picture(name: str) -> bytes:
    with default_storage.open(name) as file:
        content: bytes = file.read()
    return content


def over_pictures(work: Callable[[str], Result], names: Sequence[str]) -> Iterator[Result]:
    """Do the work for a few pictures at a time, since a bucket or a disk's flush spends its time waiting."""
    starts = range(0, len(names), AT_ONCE)
    with ThreadPoolExecutor(8) as pool:
        for start in tqdm(starts, "Pictures", unit_scale=AT_ONCE, delay=2, leave=False):
            yield from list(pool.map(work, names[start : start + AT_ONCE]))


def home_files(folder: Path | None = None) -> Iterator[tuple[str, BufferedReader]]:
    """Give each file to back up with its path within the home. It is open until the next is asked for."""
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


def _model_files(folder: Path) -> Iterator[tuple[str, BufferedReader]]:
    """Open a model's files as one set. Training removes tensors only after replacing the description."""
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
    return [path for path in others if not any(map(PurePosixPath("/", _name(path)).match, LEFT_OUT))]


def _name(path: Path) -> str:
    return path.relative_to(settings.HOME).as_posix()
