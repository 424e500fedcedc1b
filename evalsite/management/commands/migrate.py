from pathlib import Path
from typing import Any

from django.core.management.commands import migrate
from django.db import connection

from evalsite.backups import schema
from evalsite.backups.upgrade_copy import keep_copy
from evalsite.cli import commands


class Command(commands.Command, migrate.Command):
    help = "Bring the database's schema up to date. A SQLite database is backed up first."
    copy: Path | None = None

    def handle(self, *args: Any, **options: Any) -> None:
        with schema.schema_lock():
            self.before = schema.applied()
            schema.refuse_newer(self.before, "The database")
            try:
                super().handle(*args, **options)
            except BaseException:
                # Otherwise a service that starts again after each failure would fill the disk with copies.
                if self.copy and schema.applied() == self.before:
                    self.copy.unlink()
                    self.stderr.write("The database is unchanged, so that copy was removed.")
                raise

    def migration_progress_callback(self, action: str, migration: Any = None, fake: bool = False) -> None:
        is_change = action in ("apply_start", "unapply_start")
        if is_change and self.before and not self.copy and connection.vendor == "sqlite":
            self.copy = keep_copy()
        super().migration_progress_callback(action, migration, fake)
