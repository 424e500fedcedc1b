"""The settings that an operator gives, checked so that a mistake names its variable."""

import os
import re
from importlib.util import find_spec
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from evalsite.config.extras import install_advice
from evalsite.errors import InputError
from generators.errors import GeneratorError
from generators.vlm.endpoints import check_endpoint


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


def secret_key() -> str:
    key = os.environ.get("REFSTUDY_SECRET_KEY", "")
    if key and (len(key) < 50 or len(set(key)) < 5):
        raise InputError("REFSTUDY_SECRET_KEY must be 50 or more random characters: `openssl rand -hex 32`.")
    return key


def proxies() -> list[str]:
    given = os.environ.get("REFSTUDY_PROXIES", "")
    try:
        return [str(ip_network(each, strict=False)) for each in given.replace(",", " ").split()]
    except ValueError:
        raise InputError(
            f"REFSTUDY_PROXIES must list addresses or networks, like 10.0.0.5,172.16.0.0/12, not {given!r}."
        ) from None


def files_folder(home: Path) -> Path:
    """Where pictures are kept, or with a bucket where they wait on their way to it."""
    given = os.environ.get("REFSTUDY_FILES", "")
    if not given or "://" in given:
        return home / "files"
    folder = Path(given).expanduser().resolve()
    # Making it would hide a share that is not mounted.
    if not os.path.isdir(folder):  # noqa: PTH112
        raise InputError(f"REFSTUDY_FILES names {folder}, which is not a folder. Make it, or mount it.")
    return folder


def storage() -> dict[str, Any]:
    given = os.environ.get("REFSTUDY_FILES", "")
    if "://" not in given:
        return {"BACKEND": "django.core.files.storage.FileSystemStorage"}
    bucket, _, prefix = given.removeprefix("s3://").partition("/")
    if not re.fullmatch(r"[\w.-]+", bucket):
        raise InputError("REFSTUDY_FILES must be a folder, or like s3://bucket/prefix.")
    if find_spec("storages") is None:
        raise InputError(f"A bucket in REFSTUDY_FILES needs django-storages. {install_advice('s3')}")
    return {
        "BACKEND": "evalsite.storage.s3.Bucket",
        "OPTIONS": {"bucket_name": bucket, "location": prefix.strip("/")},
    }


def chat_endpoints() -> list[str]:
    """Give the only chat servers that the console may call, and so send the site's key to."""
    given = os.environ.get("REFSTUDY_CHAT_ENDPOINTS", "").replace(",", " ").split()
    try:
        return [check_endpoint(each) for each in given]
    except GeneratorError:
        raise InputError(
            "REFSTUDY_CHAT_ENDPOINTS must list addresses like http://localhost:8000/v1, with no key or query."
        ) from None


def logs_in_full() -> bool:
    given = os.environ.get("REFSTUDY_LOG", "")
    if given not in ("", "full"):
        raise InputError(f"REFSTUDY_LOG must be `full` or unset, not {given!r}.")
    return bool(given)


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
        raise InputError(f"DATABASE_URL needs PostgreSQL's driver. {install_advice('postgres')}")
    try:
        parsed = dj_database_url.parse(url, conn_max_age=None, conn_health_checks=True)
    except ValueError:
        raise advice from None
    # Otherwise a host that vanishes without a word holds its callers for many minutes.
    patience = {"connect_timeout": 10, "keepalives_idle": 10, "tcp_user_timeout": 30_000}
    return {**parsed, "OPTIONS": patience | parsed.get("OPTIONS", {})}
