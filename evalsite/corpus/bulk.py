"""Writing many rows, with values as the database takes them.

`bulk_create` and `bulk_update` spend most of their time preparing each value in Python, and would hold the
write lock for all of it while workers wait.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from django.db import connection, models

MOST_VALUES = 999
"""What every build of SQLite allows in one statement."""


def insert(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Add `rows` to a model's table. Primary keys rise in their order."""
    quote = connection.ops.quote_name
    start = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, columns))}) VALUES "
    marks = f"({', '.join(['%s'] * len(columns))})"
    left = iter(rows)
    with connection.cursor() as cursor:
        while batch := list(islice(left, MOST_VALUES // len(columns))):
            cursor.execute(start + ", ".join([marks] * len(batch)), list(chain.from_iterable(batch)))
    update_statistics(model)


def update_statistics(*grown: type[models.Model]) -> None:
    """Let PostgreSQL's planner know of rows that this transaction has added.

    It learns of them by itself only after the commit. Until then it may take the tables for empty, and join
    them by comparing every pair of rows. Locked tables are skipped, so that two imports cannot deadlock.
    """
    if connection.vendor == "postgresql":
        tables = ", ".join(connection.ops.quote_name(model._meta.db_table) for model in grown)
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {tables}")


def update(model: type[models.Model], column: str, by_key: Mapping[int, Any]) -> None:
    quote = connection.ops.quote_name
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {quote(model._meta.db_table)} SET {quote(column)} = %s WHERE id = %s",
            [(value, key) for key, value in by_key.items()],
        )
