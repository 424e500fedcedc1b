"""The copy of a SQLite database that is kept before its schema changes."""

import sys
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.utils import timezone

from evalsite.backups import disk, sqlite
from evalsite.backups.models import Hold
from evalsite.backups.payment_hold import hold_everything


def keep_copy() -> Path:
    """Copy the database to a plain file, so that going back needs nothing of this version."""
    folder, now = settings.HOME / "backups", timezone.now()
    path = folder / f"before-upgrade-{now:%Y%m%d-%H%M%S-%f}.sqlite3"
    with disk.explaining("The database was not upgraded, since it could not be backed up first", folder):
        folder.mkdir(mode=0o700, exist_ok=True)
        with disk.scratch_in(folder) as scratch:
            sqlite.save_to(draft := scratch / path.name)
            with sqlite.standing_in(draft):
                if Hold._meta.db_table in connection.introspection.table_names():
                    hold_everything(now)
            disk.put_in_place(draft, path)
    print(f"Migrating the database. It was first backed up to {path}", file=sys.stderr)
    return path
