"""Bringing the schema up to date, and taking turns to write."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.core.management import call_command
from django.db import connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.db.migrations.executor import MigrationExecutor
from django.dispatch import receiver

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


@receiver(connection_created)
def _let_locks_go_with_their_host(connection: BaseDatabaseWrapper, **_: object) -> None:
    """Otherwise a machine that loses power in mid-answer holds its study for two hours, and all wait on it.

    Not among the connection's options, which PgBouncer would refuse.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(
                "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; "
                "SET tcp_keepalives_count = 4; SET tcp_user_timeout = 30000"
            )


def migrate_if_needed() -> None:
    # A backup holds PostgreSQL's lock for minutes, and `migrate` takes it if there is anything to do.
    with schema.schema_lock() if connection.vendor == "sqlite" else nullcontext():
        schema.connect()
        executor = MigrationExecutor(connection)
        schema.refuse_newer(executor.loader.applied_migrations, "The database", executor.loader)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False)
