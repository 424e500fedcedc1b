"""The settings that an operator gives, checked so that a mistake names its variable."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from evalsite.errors import InputError


def public_url() -> str:
    url = os.environ.get("REFSTUDY_URL", "").rstrip("/")
    parts = urlsplit(url)
    if url and (parts.scheme not in ("http", "https") or url != f"{parts.scheme}://{parts.netloc}"):
        raise InputError(f"REFSTUDY_URL must be like https://study.example.org, with no path, not {url!r}.")
    return url


def database(home: Path) -> dict[str, Any]:
    url = os.environ.get("DATABASE_URL", "")
    if not url:
        return {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": str(home / "refstudy.sqlite3"),
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
                "transaction_mode": "IMMEDIATE",
                "timeout": 60,
            },
        }
    advice = InputError("DATABASE_URL must be like postgres://user:password@host/name, or unset for SQLite.")
    if not url.startswith(("postgres://", "postgresql://")):
        raise advice
    if find_spec("psycopg") is None:
        raise InputError(
            "DATABASE_URL needs PostgreSQL's driver: install Refstudy with the extra [postgres]."
        )
    try:
        return dict(dj_database_url.parse(url, conn_max_age=None, conn_health_checks=True))
    except ValueError:
        raise advice from None
