"""Copies of a database, which are always SQLite files."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.db import connection, connections
from django.db.backends.sqlite3.base import DatabaseWrapper


def save_to(copy: Path) -> None:
    """Copy the database without holding a writer up. Unlike a copy of its pages, it has no erased rows."""
    copy.touch(mode=0o600)
    with connection.cursor() as cursor:
        cursor.execute("VACUUM INTO %s", [str(copy)])


def load_from(copy: Path) -> None:
    """Load the copy in one transaction, through SQLite: a file swapped in would meet the old one's log."""
    with closing(sqlite3.connect(copy)) as source:
        source.backup(connection.connection)


@contextmanager
def standing_in(copy: Path) -> Iterator[None]:
    """Make the file this thread's database meanwhile, so that no migration can reach the real one."""
    real = connections["default"]
    options = {"init_command": "PRAGMA synchronous=OFF; PRAGMA cache_size=-32768"}
    described = real.settings_dict | {"ENGINE": "django.db.backends.sqlite3", "NAME": str(copy)}
    connections["default"] = DatabaseWrapper(described | {"OPTIONS": options})
    try:
        yield
    finally:
        connection.close()
        connections["default"] = real


def row_counts() -> dict[str, int]:
    """Count each table's rows in this thread's database, of either kind."""
    with connection.cursor() as cursor:
        counts = {}
        for table in connection.introspection.table_names(cursor):
            cursor.execute(f"SELECT count(*) FROM {connection.ops.quote_name(table)}")
            counts[table] = cursor.fetchone()[0]
    return counts
