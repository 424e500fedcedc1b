"""One writer at a time in a folder. The system frees the lock of a process that dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from generators.observer import Observer


@contextmanager
def locked(folder: Path, observer: Observer) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / "lock")
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            observer.progress("Waiting for another process", 0, 1)
    try:
        yield
    finally:
        lock.release()
