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


def redis_url() -> str:
    url = os.environ.get("REDIS_URL", "")
    if url and not url.startswith(("redis://", "rediss://")):
        raise InputError("REDIS_URL must be like redis://host:6379/0, or unset for the file-backed broker.")
    return url


def job_lease_seconds() -> int:
    return _whole_number("REFSTUDY_JOB_LEASE", "seconds", default=20, least=3)


def join_limit() -> int:
    return _whole_number("REFSTUDY_JOIN_LIMIT", "places", default=60, least=0)


def _whole_number(variable: str, unit: str, *, default: int, least: int) -> int:
    given = os.environ.get(variable) or str(default)
    if not given.isdecimal() or int(given) < least:
        raise InputError(f"{variable} must be a whole number of {unit}, {least} or more, not {given!r}.")
    return int(given)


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
