"""Which migrations a database has had, and who may give it more."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from filelock import FileLock

from analysis import __version__
from evalsite.errors import InputError

Migration = tuple[str, str]
"""An app and a name."""

LOCK = int.from_bytes(b"refstudy")


def connect() -> None:
    try:
        connection.ensure_connection()
    except DatabaseError as error:
        raise InputError(f"Cannot open the database: {error}") from error


def applied() -> list[Migration]:
    return sorted(MigrationRecorder(connection).applied_migrations())


def refuse_newer(migrations: Iterable[Migration], what: str, loader: MigrationLoader | None = None) -> None:
    loader = loader or MigrationLoader(None)
    known = {
        *loader.disk_migrations,
        *(old for each in loader.replacements.values() for old in each.replaces),
    }
    if unknown := sorted(set(migrations) - known):
        raise InputError(
            f"{what} is from a newer Refstudy than this one ({__version__}), which lacks its migration "
            f"{'.'.join(unknown[0])}. Nothing was changed. Install the newer version."
        )


@contextmanager
def schema_lock() -> Iterator[None]:
    """Lock the schema, reentrantly. PostgreSQL holds the lock itself, as its hosts may share no folder."""
    if connection.vendor == "sqlite":
        with FileLock(settings.HOME / ".migrate-lock", is_singleton=True):
            connect()
            yield
        return
    connect()
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [LOCK])
        try:
            yield
        finally:
            with suppress(DatabaseError):
                cursor.execute("SELECT pg_advisory_unlock(%s)", [LOCK])
