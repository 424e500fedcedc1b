"""Where results are kept between requests."""

import shutil
import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import transaction


def cache_folder(name: str) -> Path:
    return settings.HOME / "cache" / name


def remove_older(name: str, seconds: float) -> None:
    """Django removes an expired file only when it is asked for, which an outdated result never is."""
    for path in cache_folder(name).glob("*"):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - seconds:
                path.unlink()


def forget_answers() -> None:
    """Kept results hold workers' answers, and an outdated one would stay on disk unread."""

    def clear() -> None:
        for name in ("reports", "analyses"):
            shutil.rmtree(cache_folder(name), ignore_errors=True)

    transaction.on_commit(clear)
