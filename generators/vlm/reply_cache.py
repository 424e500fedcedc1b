"""Replies that were paid for, a file each. Nothing evicts them."""

import json
import os
from pathlib import Path

from filelock import FileLock

from generators.vlm.replies import Reply


class ReplyCache:
    """Keeps replies by the digests of their requests, for any number of threads and processes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def get(self, key: str) -> Reply | None:
        try:
            return Reply(**json.loads(self._path(key).read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return None

    def lock(self, key: str) -> FileLock:
        """Make the lock to hold from looking a request up until its reply is kept. A kill frees it."""
        for folder in (self.folder / "locks", self._path(key).parent):
            folder.mkdir(parents=True, exist_ok=True)
        # Requests share 4,096 locks, so that lock files do not pile up.
        return FileLock(self.folder / "locks" / key[:3])

    def put(self, key: str, reply: Reply) -> None:
        """Write a reply through to the disk, whole or not at all. The caller holds its lock."""
        path = self._path(key)
        with path.with_suffix(".tmp").open("w") as file:
            json.dump(reply._asdict(), file)
            file.flush()
            os.fsync(file.fileno())
        path.with_suffix(".tmp").replace(path)
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.json"
