"""Where results are kept between requests."""

import shutil
from pathlib import Path

from django.conf import settings
from django.db import transaction


def cache_folder(name: str) -> Path:
    return settings.HOME / "cache" / name


def forget_answers() -> None:
    """Kept results hold workers' answers, and an outdated one would stay on disk unread."""

    def clear() -> None:
        for name in ("reports", "analyses"):
            shutil.rmtree(cache_folder(name), ignore_errors=True)

    transaction.on_commit(clear)
