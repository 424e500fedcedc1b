"""Reading the database as it was at one moment."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction


@contextmanager
def snapshot() -> Iterator[None]:
    """Let every query inside see the same data, with no writer waiting. An open transaction serves as is."""
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
    else:
        with connection.cursor() as cursor:
            # `atomic` would take SQLite's one write lock. A savepoint takes none, and may be nested.
            cursor.execute("SAVEPOINT snapshot")
            try:
                yield
            finally:
                cursor.execute("RELEASE snapshot")
