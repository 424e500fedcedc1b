"""Writing many rows, with values as the database takes them.

`bulk_create` and `bulk_update` spend most of their time preparing each value in Python, and would hold the
write lock for all of it while workers wait.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db import connection, models


def insert(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Primary keys rise in the order of `rows`."""
    quote = connection.ops.quote_name
    names, marks = ", ".join(map(quote, columns)), ", ".join(["%s"] * len(columns))
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES ({marks})", list(rows)
        )


def update(model: type[models.Model], column: str, by_key: Mapping[int, Any]) -> None:
    quote = connection.ops.quote_name
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {quote(model._meta.db_table)} SET {quote(column)} = %s WHERE id = %s",
            [(value, key) for key, value in by_key.items()],
        )
