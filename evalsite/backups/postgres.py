"""Moving rows between PostgreSQL and a SQLite file, a batch at a time."""

import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import psycopg
from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, connections, models, transaction
from django.db.migrations.executor import MigrationExecutor
from tqdm import tqdm

from evalsite.backups import schema, sqlite
from evalsite.errors import InputError

Table = type[models.Model]
BATCH = 2000
ALIKE = (
    *(models.IntegerField, models.FloatField, models.BooleanField),
    *(models.CharField, models.TextField, models.JSONField, models.DateTimeField),
)
"""SQLite takes these as they are selected: JSON as text, and times without their zone."""


def save_to(copy: Path) -> None:
    """Copy the database to a file, at the migrations it has had, from a snapshot that holds nobody up."""
    source = connections["default"]
    # A table that a migration rewrote would look empty to the snapshot.
    with schema.schema_lock(), transaction.atomic(), source.cursor() as cursor, source.wrap_database_errors:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        cursor.execute("SET LOCAL statement_timeout = 0; SET LOCAL extra_float_digits = 3")
        migrations = schema.applied()
        copy.touch(mode=0o600)
        with sqlite.standing_in(copy):
            tables = _create_tables(migrations)
            with connection.constraint_checks_disabled(), transaction.atomic(), _progress() as bar:
                for table in tables:
                    _save_table(table, source.connection, bar.update)


def _create_tables(migrations: Sequence[schema.Migration]) -> list[Table]:
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    ordered = dict.fromkeys(key for leaf in graph.leaf_nodes() for key in graph.forwards_plan(leaf))
    plan = [(graph.nodes[key], False) for key in ordered if key in migrations]
    return list(executor.migrate([], plan).apps.get_models(include_auto_created=True))


def _save_table(table: Table, source: psycopg.Connection[Any], advance: Callable[[int], object]) -> None:
    name, columns, target = table._meta.db_table, _columns(table), connections["default"]
    fields = table._meta.local_concrete_fields
    selected = [
        f"{column} AT TIME ZONE 'UTC'" if isinstance(field, models.DateTimeField) else column
        for column, field in zip(columns, fields, strict=True)
    ]
    converters = [
        (index, partial(field.get_db_prep_save, connection=target))
        for index, field in enumerate(fields)
        if not isinstance(getattr(field, "target_field", field), ALIKE)
    ]
    insert = f'INSERT INTO "{name}" ({", ".join(columns)}) VALUES ({", ".join("?" * len(columns))})'
    target.connection.execute(f'DELETE FROM "{name}"')
    with source.cursor(name="backup") as cursor:
        cursor.execute(f'SELECT {", ".join(selected)} FROM "{name}" ORDER BY "{table._meta.pk.column}"')
        while rows := [list(row) for row in cursor.fetchmany(BATCH)]:
            for index, convert in converters:
                for row in rows:
                    row[index] = convert(row[index])
            target.connection.executemany(insert, rows)
            advance(len(rows))


def load_from(copy: Path, total: int) -> None:
    """Replace every row by the file's, whose schema is this version's. The caller holds a transaction."""
    tables = apps.get_models(include_auto_created=True)
    names = [table._meta.db_table for table in tables]
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        closing(sqlite3.connect(copy)) as source,
    ):
        cursor.execute("SET LOCAL statement_timeout = 0")
        cursor.execute(f"TRUNCATE {_quoted(names)}")
        with _without_foreign_keys(cursor, names), _progress(total) as bar:
            for table in tables:
                _load_table(table, source, cursor, bar.update)
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)
        # Without statistics, the first reports would be planned as for empty tables.
        cursor.execute(f"ANALYZE {_quoted(names)}")


def lock_tables() -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"LOCK TABLE {_quoted(connection.introspection.django_table_names())}")


def _load_table(
    table: Table, source: sqlite3.Connection, cursor: Any, advance: Callable[[int], object]
) -> None:
    """Load a table as text: SQLite's for times, truth values and JSON is PostgreSQL's too, in UTC."""
    name, columns, key = table._meta.db_table, ", ".join(_columns(table)), table._meta.pk.column
    found, sent = source.execute(f'SELECT {columns} FROM "{name}" ORDER BY "{key}"'), 0
    try:
        with cursor.copy(f'COPY "{name}" ({columns}) FROM STDIN') as stream:
            while rows := found.fetchmany(BATCH):
                for row in rows:
                    stream.write_row(row)
                    sent += 1
                advance(len(rows))
    except psycopg.DataError as error:
        line = re.search(rf"COPY {name}, \D*(\d+)", error.diag.context or "")
        place = int(line[1]) - 1 if line else sent
        query = f'SELECT "{key}" FROM "{name}" ORDER BY 1 LIMIT 1 OFFSET ?'
        raise InputError(
            f"PostgreSQL cannot hold row {source.execute(query, [place]).fetchone()[0]} of {name}: "
            f"{error.diag.message_primary or error}. Nothing was restored. SQLite can hold it."
        ) from error


@contextmanager
def _without_foreign_keys(cursor: Any, tables: list[str]) -> Iterator[None]:
    """Drop the foreign keys meanwhile. Adding one back checks its rows in one join, not one by one."""
    cursor.execute(
        "SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid) "
        "FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY(%s::regclass[])",
        [tables],
    )
    keys = cursor.fetchall()
    for table, name, _ in keys:
        cursor.execute(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
    yield
    for table, name, definition in keys:
        cursor.execute(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}")


def _columns(table: Table) -> list[str]:
    return [f'"{field.column}"' for field in table._meta.local_concrete_fields]


def _quoted(names: Sequence[str]) -> str:
    return ", ".join(map(connection.ops.quote_name, names))


def _progress(total: int | None = None) -> "tqdm[Any]":
    return tqdm(desc="Copying rows", total=total, unit=" rows", unit_scale=True, delay=2, leave=False)
