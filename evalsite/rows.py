"""Reading and writing single rows on the paths that a crowd takes.

The ORM spends several times as long composing such a statement as the database does running it.
"""

from functools import cache
from typing import Any, TypeVar

from django.db import connections, models

Row = TypeVar("Row", bound=models.Model)


def fetch(model: type[Row], column: str, value: Any, *, lock: bool = False) -> list[Row]:
    database = connections["default"]
    sql, names, converters = _reader(model, column, lock)
    with database.cursor() as cursor:
        cursor.execute(sql, [value])
        rows = [list(row) for row in cursor.fetchall()]
    for row in rows:
        for index, convert, expression in converters:
            row[index] = convert(row[index], expression, database)
    return [model.from_db("default", names, row) for row in rows]


@cache
def _reader(model: type[models.Model], column: str, lock: bool) -> tuple[str, list[str], list[Any]]:
    database = connections["default"]
    quote, table, fields = database.ops.quote_name, model._meta.db_table, model._meta.concrete_fields
    locking = " FOR UPDATE" if lock and database.features.has_select_for_update else ""
    columns = ", ".join(quote(str(field.column)) for field in fields)
    converters = [
        (index, convert, each)
        for index, each in enumerate(field.get_col(table) for field in fields)
        for convert in database.ops.get_db_converters(each) + each.get_db_converters(database)
    ]
    sql = f"SELECT {columns} FROM {quote(table)} WHERE {quote(column)} = %s{locking}"
    return sql, [field.attname for field in fields], converters


def put(model: type[models.Model], key: int, /, **values: Any) -> None:
    database = connections["default"]
    fields: list[Any] = [model._meta.get_field(name) for name in values]
    quote = database.ops.quote_name
    columns = ", ".join(f"{quote(field.column)} = %s" for field in fields)
    prepared = [f.get_db_prep_save(value, database) for f, value in zip(fields, values.values(), strict=True)]
    with database.cursor() as cursor:
        cursor.execute(f"UPDATE {quote(model._meta.db_table)} SET {columns} WHERE id = %s", [*prepared, key])
