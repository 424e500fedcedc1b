"""Reading and writing single rows on the paths that a crowd takes.

The ORM spends several times as long composing such a statement as the database does running it.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import connections, models

Row = TypeVar("Row", bound=models.Model)
Kinds = tuple[type[models.Model], ...]


def fetch(model: type[Row], column: str, value: Any, *, lock: bool = False) -> list[Row]:
    locking = " FOR UPDATE" if lock and connections["default"].features.has_select_for_update else ""
    rest = f'FROM "{model._meta.db_table}" WHERE "{column}" = %s{locking}'
    return [row for (row,) in select((model,), rest, [value])]


def select(kinds: Kinds, rest: str, values: Sequence[Any], deferred: tuple[str, ...] = ()) -> list[list[Any]]:
    """An instance of each kind for each row of `SELECT ... rest`. `deferred` fields load when first used."""
    database = connections["default"]
    columns, converters, parts = _reader(kinds, deferred)
    with database.cursor() as cursor:
        cursor.execute(f"SELECT {columns} {rest}", values)
        rows = [list(row) for row in cursor.fetchall()]
    for row in rows:
        for index, convert, expression in converters:
            row[index] = convert(row[index], expression, database)
    return [[kind.from_db("default", names, row[part]) for kind, names, part in parts] for row in rows]


@cache
def _reader(kinds: Kinds, deferred: tuple[str, ...]) -> tuple[str, list[Any], list[Any]]:
    database = connections["default"]
    columns: list[Any] = []
    parts = []
    for kind in kinds:
        fields = [field for field in kind._meta.concrete_fields if field.name not in deferred]
        part = slice(len(columns), len(columns) + len(fields))
        parts.append((kind, [field.attname for field in fields], part))
        columns += [field.get_col(kind._meta.db_table) for field in fields]
    converters = [
        (index, convert, each)
        for index, each in enumerate(columns)
        for convert in database.ops.get_db_converters(each) + each.get_db_converters(database)
    ]
    return ", ".join(f'"{each.alias}"."{each.target.column}"' for each in columns), converters, parts


def put(model: type[models.Model], key: int, /, **values: Any) -> None:
    columns, prepared = _prepare(model, values)
    changes = ", ".join(f"{column} = %s" for column in columns)
    _execute(f'UPDATE "{model._meta.db_table}" SET {changes} WHERE id = %s', [*prepared, key])


def change(row: models.Model, /, **values: Any) -> None:
    """Set these fields on the instance and in its row."""
    vars(row).update(values)
    put(type(row), row.pk, **values)


def add(model: type[models.Model], /, **values: Any) -> None:
    """Insert a row. No default is filled in."""
    columns, prepared = _prepare(model, values)
    places = ", ".join(["%s"] * len(columns))
    _execute(f'INSERT INTO "{model._meta.db_table}" ({", ".join(columns)}) VALUES ({places})', prepared)


def _prepare(model: type[models.Model], values: dict[str, Any]) -> tuple[list[str], list[Any]]:
    database = connections["default"]
    fields: list[Any] = [model._meta.get_field(name) for name in values]
    prepared = [f.get_db_prep_save(value, database) for f, value in zip(fields, values.values(), strict=True)]
    return [f'"{field.column}"' for field in fields], prepared


def _execute(sql: str, values: list[Any]) -> None:
    with connections["default"].cursor() as cursor:
        cursor.execute(sql, values)
