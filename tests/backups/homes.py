"""Homes that a release made, and any home as this process's own."""

import json
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.test import override_settings

from evalsite.backups import sqlite
from evalsite.config.home import secret_key

FIXTURES = Path(__file__).parents[1] / "fixtures"
RELEASES = sorted(path.parent for path in FIXTURES.glob("*/home.zip"))
FIRST = FIXTURES / "551fcec"
BACKUP = FIRST / "backup-format-1.zip"


def unpacked(release, home):
    with ZipFile(release / "home.zip") as archive:
        archive.extractall(home)
    return home


def facts_of(release):
    return json.loads((release / "facts.json").read_text())


@contextmanager
def at(home):
    home.mkdir(exist_ok=True)
    with (
        override_settings(HOME=home, MEDIA_ROOT=home / "files", SECRET_KEY=secret_key(home)),
        sqlite.standing_in(home / "refstudy.sqlite3"),
    ):
        yield home


def rows_of(path):
    with closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        tables = database.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
        return {name: [dict(row) for row in database.execute(f"SELECT * FROM {name}")] for (name,) in tables}


def files_of(home):
    found = (path for folder in ("files", "models") for path in (home / folder).rglob("*"))
    return {p.relative_to(home): p.read_bytes() for p in found if p.is_file() and p.name != "lock"}


def as_named_today(then):
    """A figure of 0.2.0 under the key that CHANGELOG.md gives it, and without those whose method changed."""
    if "crowd_interval" in then:
        return then | {"interval": then["crowd_interval"], "wilson_interval": then["interval"]}
    if "p_holm" in then:
        kept = {key: value for key, value in then.items() if key not in ("low", "high", "p", "p_holm")}
        return kept | {"p_classical": then["p"], "p_classical_holm": then["p_holm"]}
    return then


def assert_says_as_much(now, then, where=""):
    """A later version may add fields and sign with its own number and methods; nothing may go or change."""
    if isinstance(then, dict):
        then = as_named_today(then)
        for key in then.keys() - {"signature"}:
            assert_says_as_much(now[key], then[key], f"{where}/{key}")
        if "signature" in then:
            assert _unversioned(now["signature"]) >= _unversioned(then["signature"]), where
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for number, pair in enumerate(zip(now, then, strict=True)):
            assert_says_as_much(*pair, f"{where}/{number}")
    else:
        assert now == (pytest.approx(then, rel=1e-9, abs=1e-12) if isinstance(then, float) else then), where


def _unversioned(signature):
    return {
        part
        for part in signature.split("|")
        if not part.startswith(("version:", "refstudy", "tests:", "data:"))
    }
