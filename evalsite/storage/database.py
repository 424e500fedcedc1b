"""Bringing the database up to date, taking turns to write, and clearing deleted rows out of its files."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext

from django.core.management import call_command
from django.db import connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.db.migrations.executor import MigrationExecutor
from django.dispatch import Signal, receiver

from evalsite.backups import schema

PATIENCE_MS = 100
"""How long writers may be kept waiting while SQLite's log waits for its readers."""
TURN_SECONDS = 0.1
"""A waiting writer of SQLite looks again within this time, so a pause of this length lets it in."""

opened = Signal()
"""Sent when a command has found the schema up to date, before it does anything else."""
withdrawn = Signal()
"""Sent when a withdrawal is committed, so that what it deleted can be cleared out of the files."""

_writer = threading.RLock()
_writing: list[int] = []
"""The thread that holds `_writer`, once for each time that it does."""


@contextmanager
def writing() -> Iterator[None]:
    """One write transaction, committed on leaving.

    SQLite's waiting writers poll with growing pauses, so that under load some starve for seconds.
    Queueing this process's threads on a lock hands the database on at once.
    """
    with _writer, transaction.atomic():
        _writing.append(threading.get_ident())
        try:
            yield
        finally:
            _writing.pop()


def write_in_turns(writes: Iterable[Callable[[], object]], lock: Callable[[], object] = lambda: None) -> None:
    """Do many small writes in short transactions that start with `lock`, and let other writers in between."""
    left = deque(writes)
    while left:
        with writing():
            lock()
            end = time.monotonic() + TURN_SECONDS
            left.popleft()()
            while left and time.monotonic() < end:
                left.popleft()()
        if left and connection.vendor == "sqlite":
            time.sleep(TURN_SECONDS)


def is_writing() -> bool:
    """Say whether this thread is inside `writing`, where slow work keeps every other writer waiting."""
    return threading.get_ident() in _writing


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


@receiver(connection_created)
def _overwrite_deleted_rows(connection: BaseDatabaseWrapper, **_: object) -> None:
    """Some builds of SQLite leave a deleted row's bytes where they were, unless they are told otherwise."""
    if connection.vendor == "sqlite":
        connection.connection.execute("PRAGMA secure_delete = ON")


def rebuild_file() -> None:
    """Write a SQLite database afresh, without the stray copies that rows leave as they move between pages."""
    with _writer, connection.cursor() as cursor:
        cursor.execute("VACUUM")


def empty_log() -> bool:
    """Empty SQLite's log, which has earlier versions of pages. False if a reader still needs them."""
    with connection.cursor() as cursor:
        usual = cursor.execute("PRAGMA busy_timeout").fetchone()[0]
        # This does the copying, and holds nobody up.
        cursor.execute("PRAGMA wal_checkpoint(PASSIVE)")
        cursor.execute(f"PRAGMA busy_timeout = {PATIENCE_MS}")
        try:
            with _writer:
                return not cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")


def migrate_if_needed() -> None:
    """Make the database ready for a command."""
    migrate_schema()
    opened.send(None)


def migrate_schema() -> None:
    # A backup holds PostgreSQL's lock for minutes, and `migrate` takes it if there is anything to do.
    with schema.schema_lock() if connection.vendor == "sqlite" else nullcontext():
        schema.connect()
        executor = MigrationExecutor(connection)
        schema.refuse_newer(executor.loader.applied_migrations, "The database", executor.loader)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False)
