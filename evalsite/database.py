"""Bringing the schema up to date, and taking turns to write."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from evalsite.errors import InputError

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
    with FileLock(settings.HOME / ".migrate-lock"):
        try:
            connection.ensure_connection()
        except OperationalError as error:
            raise InputError(f"Cannot open the database: {error}") from error
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False)
