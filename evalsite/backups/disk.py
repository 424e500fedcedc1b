"""Files that appear whole or not at all, and what to say when they cannot be written."""

import errno
import os
import signal
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.db import DatabaseError

from evalsite.errors import InputError

SCRATCH = ".refstudy-unfinished-"


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """Make a private folder on the file system of the result, so that a rename can finish the work."""
    with TemporaryDirectory(prefix=SCRATCH, dir=folder) as made:
        yield Path(made)


@contextmanager
def ending_tidily() -> Iterator[None]:
    """Make SIGTERM act as Ctrl+C does, so that what is half written is removed."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def put_in_place(draft: Path, path: Path) -> None:
    """Move a finished file, or raise FileExistsError. It uses no hard link, as backup disks lack them."""
    draft.chmod(0o600)
    flush(draft)
    path.touch(mode=0o600, exist_ok=False)
    draft.replace(path)
    with suppress(OSError):  # Not every system can flush a folder.
        flush(path.parent)


def replace(path: Path, content: bytes) -> None:
    """Write a small file, in place of any that is there."""
    with scratch_in(path.parent) as scratch:
        (draft := scratch / path.name).write_bytes(content)
        flush(draft)
        draft.replace(path)
    with suppress(OSError):
        flush(path.parent)


def flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def explaining(failure: str, folder: Path) -> Iterator[None]:
    """Turn a failure to write in `folder` into an `InputError` that begins with `failure`."""
    try:
        yield
    except UnicodeEncodeError as error:
        raise InputError(f"{failure}: the name {error.object!r} is not UTF-8. Rename the file.") from error
    except (OSError, DatabaseError, sqlite3.Error) as error:
        raise InputError(f"{failure}: {_cause(error, folder)}.") from error


def _cause(error: Exception, folder: Path) -> str:
    code = getattr(error.__cause__ or error, "sqlite_errorcode", None)
    if code == sqlite3.SQLITE_FULL or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
        return f"the disk of {folder} is full"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror + (f" ({error.filename})" if error.filename else "")
    return str(error).strip().rstrip(".")
