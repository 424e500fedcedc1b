"""Bringing the schema up to date, and taking turns to write."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from evalsite.backups import schema

_writer = threading.RLock()


@contextmanager
def writing() -> Iterator[None]:
    """One write transaction, committed on leaving.

    SQLite's waiting writers poll with growing pauses, so that under load some starve for seconds.
    Queueing this process's threads on a lock hands the database on at once.
    """
    with _writer, transaction.atomic():
        yield


def migrate_if_needed() -> None:
    # A backup holds PostgreSQL's lock for minutes, and `migrate` takes it if there is anything to do.
    with schema.schema_lock() if connection.vendor == "sqlite" else nullcontext():
        schema.connect()
        executor = MigrationExecutor(connection)
        schema.refuse_newer(executor.loader.applied_migrations, "The database", executor.loader)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False)
