"""Results kept on disk between requests, since a page and its files are asked of several processes.

Django's file cache would compress a large study's answers for longer than it takes to analyse them, and
would let a result that was being made outlive an erasure.
"""

import hashlib
import os
import pickle
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from django.conf import settings
from django.db import transaction

from analysis import __version__

Made = TypeVar("Made")
Keep = Callable[[str, object], None]
HOUR, DAY = 3600, 24 * 3600
MOST_BYTES = 1 << 30
"""Of each cache. Beyond it, what was used longest ago goes first."""
UNREADABLE = (OSError, EOFError, pickle.UnpicklingError, ImportError, AttributeError)
"""A file that a power cut left short, or whose classes an upgrade has moved, is as good as none."""


def key_of(state: object) -> str:
    """A name for whatever is made from `state` by this version."""
    return hashlib.sha256(repr((__version__, state)).encode()).hexdigest()[:24]


class Verbatim(bytes):
    """Is kept as it is, so that a part of its file can be read alone."""


class Cache(NamedTuple):
    """A folder of values, each kept until it has not been used for so many seconds."""

    name: str
    seconds: int

    @property
    def folder(self) -> Path:
        return settings.HOME / "cache" / self.name

    def get(self, key: str) -> Any:
        """Give the value kept under this key, or None. The key may come from a request."""
        if self.renew(key):
            with suppress(*UNREADABLE), (self.folder / key).open("rb") as file:
                return pickle.load(file)
        return None

    def renew(self, key: str) -> bool:
        """Mark a value as used now, and say whether it is still kept."""
        with suppress(OSError):
            if key.isalnum() and (self.folder / key).stat().st_mtime > time.time() - self.seconds:
                os.utime(self.folder / key)
                return True
        return False

    def set(self, key: str, value: object) -> None:
        with self.filling() as keep:
            keep(key, value)

    @contextmanager
    def filling(self) -> Iterator[Keep]:
        """Enter this before reading the data. If the cache is cleared meanwhile, nothing is kept."""
        draft = self.folder / f"draft-{secrets.token_hex(8)}"

        def keep(key: str, value: object) -> None:
            # On a full disk too, a result is still shown.
            with suppress(OSError):
                with (draft / key).open("wb") as file:
                    if isinstance(value, Verbatim):
                        file.write(value)
                    else:
                        pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)
                self._make_room()
                (draft / key).replace(self.folder / key)

        with suppress(OSError):
            draft.mkdir(parents=True)
        try:
            yield keep
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def kept(self, state: Callable[[], object], make: Callable[[], Made]) -> Made:
        """What `make` gives, from the cache if it is there. `state` must differ whenever that would."""
        made: Made | None = self.get(key := key_of(state()))
        if made is None:
            with self.filling() as keep:
                made = make()
                # If the data moved meanwhile, this belongs to neither state.
                if key_of(state()) == key:
                    keep(key, made)
        return made

    def drop(self, start: str) -> None:
        """Remove the values whose keys start with this."""
        for path in self.folder.glob(f"{start}*"):
            path.unlink(missing_ok=True)

    def clear(self) -> None:
        # Moved away first, so that no draft can be put in its place while it is being emptied.
        with suppress(FileNotFoundError):
            self.folder.rename(self.folder.with_name(f"{self.name}-{secrets.token_hex(8)}"))
        for folder in self.folder.parent.glob(f"{self.name}-*"):
            shutil.rmtree(folder, ignore_errors=True)

    def _make_room(self) -> None:
        found, used = [], 0
        for path in self.folder.iterdir():
            with suppress(FileNotFoundError):
                found.append((path.stat(), path))
        for stat, path in sorted(found, key=lambda each: -each[0].st_mtime):
            used += stat.st_size
            is_old = stat.st_mtime < time.time() - self.seconds
            if path.is_dir():
                if is_old:
                    shutil.rmtree(path, ignore_errors=True)
            elif is_old or used > MOST_BYTES:
                path.unlink(missing_ok=True)


REPORTS, ANALYSES, ANSWERS = Cache("reports", HOUR), Cache("analyses", HOUR), Cache("answers", 7 * DAY)
STIMULI, SCORES, WORDS = Cache("stimuli", 30 * DAY), Cache("scores", 30 * DAY), Cache("words", 7 * DAY)
EXPERIMENTS = Cache("experiments", 3650 * DAY)
"""Only a deletion of what an experiment uses drops its results, where any deletion clears the others."""


WITH_ANSWERS = (REPORTS, ANALYSES, ANSWERS)
WITH_TEXTS = (STIMULI, SCORES, EXPERIMENTS)
"""These hold texts of datasets, which take long to score again and are seldom erased."""


def replies_folder() -> Path:
    """Give the folder of chat servers' replies. They cost money, so they are backed up and never evicted."""
    return settings.HOME / "replies"


def forget_answers() -> None:
    """Clear the caches that hold workers' answers, once the erasure of some is committed."""
    for cache in WITH_ANSWERS:
        transaction.on_commit(cache.clear)


def heed_erasures(people: int, texts: int) -> None:
    """Clear what erasures have outdated, on any machine, given how many the database knows of."""
    known = STIMULI.get("erased") or (None, None)
    if known != (people, texts):
        for cache in WITH_ANSWERS + (WITH_TEXTS if texts and known[1] != texts else ()):
            cache.clear()
        STIMULI.set("erased", (people, texts))
