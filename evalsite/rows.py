"""Reading and writing single rows on the paths that a crowd takes.

The ORM spends several times as long composing such a statement as the database does running it.
"""

from typing import Any, TypeVar

from django.db import connection, connections, models

Row = TypeVar("Row", bound=models.Model)


def fetch(model: type[Row], column: str, value: Any, *, lock: bool = False) -> list[Row]:
    quote = connection.ops.quote_name
    locking = " FOR UPDATE" if lock and connection.features.has_select_for_update else ""
    sql = f"SELECT * FROM {quote(model._meta.db_table)} WHERE {quote(column)} = %s{locking}"
    return list(model._default_manager.raw(sql, [value]).iterator())


def put(model: type[models.Model], key: int, **values: Any) -> None:
    database = connections["default"]
    fields: list[Any] = [model._meta.get_field(name) for name in values]
    quote = database.ops.quote_name
    columns = ", ".join(f"{quote(field.column)} = %s" for field in fields)
    prepared = [f.get_db_prep_save(value, database) for f, value in zip(fields, values.values(), strict=True)]
    with database.cursor() as cursor:
        cursor.execute(f"UPDATE {quote(model._meta.db_table)} SET {columns} WHERE id = %s", [*prepared, key])
