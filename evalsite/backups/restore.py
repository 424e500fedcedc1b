"""Restoring a backup into an empty installation, all or nothing."""

import hashlib
import os
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path

from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.commands import migrate
from django.db import DatabaseError, InterfaceError, connection, transaction

from evalsite.audit.log import record
from evalsite.backups import archive, contents, disk, schema, sqlite
from evalsite.backups.archive import Backup, Manifest, open_backup
from evalsite.backups.keys import mark_key
from evalsite.backups.models import Hold
from evalsite.backups.payment_hold import hold_everything
from evalsite.errors import InputError
from evalsite.plurals import counted
from evalsite.storage.database import migrate_schema, rebuild_file
from evalsite.withdrawals import cleanup, records, upkeep

FRESH = {"auth_permission", "django_content_type", "django_migrations"}
"""The tables that migrating fills."""


def restore(path: Path) -> Manifest:
    """Restore a backup. The database comes last, so a killed restore is not in the next one's way."""
    with (
        open_backup(path) as backup,
        disk.explaining("Nothing was restored", settings.HOME),
        schema.schema_lock(),
    ):
        _require_empty_database()
        _require_empty_home(backup.manifest)
        secret = backup.read(archive.SECRET)
        _require_usable(secret, path)
        for left in settings.HOME.glob(f"{disk.SCRATCH}*"):
            shutil.rmtree(left)
        with disk.scratch_in(settings.HOME) as scratch, ExitStack() as undo:
            copy = _unpack(backup, archive.DATABASE, scratch)
            rows = _bring_up_to_date(copy, backup)
            _place_files(backup, scratch, undo)
            _place_pictures(backup, undo)
            undo.callback(_set_secret, settings.SECRET_KEY.encode(), scratch)
            _set_secret(secret, scratch)
            try:
                _load(copy, rows)
            finally:
                # Ctrl+C or a lost connection can come just after the commit, and then the files must stay.
                if _may_be_loaded():
                    undo.pop_all()
    cleanup.start_over()
    upkeep.try_to_catch_up()
    return backup.manifest


def _require_empty_database(called: str = "The database") -> None:
    if used := {table: n for table, n in sqlite.row_counts().items() if n and table not in FRESH}:
        table = max(used, key=used.__getitem__)
        raise InputError(
            f"{called} is not empty ({table} has {counted(used[table], 'row')}), and a restore replaces "
            "nothing. Give a new REFSTUDY_HOME, and with PostgreSQL a new database, before any `serve`."
        )


def _require_empty_home(manifest: Manifest) -> None:
    """Refuse a home that has data of its own. Pictures, being named for their content, may be there."""
    own = settings.HOME / archive.DATABASE
    if connection.vendor != "sqlite" and own.exists():
        with sqlite.standing_in(own):
            _require_empty_database(str(own))
    for name, file in contents.home_files():
        if name.startswith(f"{contents.WITHDRAWALS}/"):
            continue
        if hashlib.file_digest(file, "sha256").hexdigest() != manifest.sha256.get(archive.HOME + name):
            raise InputError(
                f"{settings.HOME} is not empty (it has {name}), and a restore replaces nothing. "
                "Give a new REFSTUDY_HOME."
            )


def _require_usable(secret: bytes, path: Path) -> None:
    if os.environ.get("REFSTUDY_SECRET_KEY") and secret != settings.SECRET_KEY.encode():
        raise InputError(
            "REFSTUDY_SECRET_KEY is not the backup's key, so workers' tokens and payments would not match. "
            f"Unset it, or set it to what `unzip -p {path} {archive.SECRET}` prints."
        )


def _unpack(backup: Backup, name: str, scratch: Path) -> Path:
    draft = scratch / ("database" if name == archive.DATABASE else "file")
    with draft.open("wb") as file:
        file.writelines(backup.chunks(name))
    return draft


def _bring_up_to_date(copy: Path, backup: Backup) -> dict[str, int]:
    """Migrate the copy and hold its payments. Returns the row counts that the restore must end with."""
    with sqlite.standing_in(copy):
        if sqlite.row_counts() != backup.manifest.rows or schema.applied() != backup.manifest.migrations:
            raise InputError(f"{backup.path} is damaged: its database is not the one that it describes.")
        call_command(migrate.Command(), verbosity=0, interactive=False)
        hold_everything(backup.manifest.taken_at)
        mark_key(backup.read(archive.SECRET))
        record("", f"Restored the backup of {backup.manifest.taken_at:%Y-%m-%d %H:%M:%S} UTC.")
        _withdraw_again(backup.manifest)
        return sqlite.row_counts()


def _withdraw_again(manifest: Manifest) -> None:
    """Apply what this home or the backup's own knows, before erased work can reach the real database."""
    known = (Path(manifest.home or settings.HOME), settings.HOME)
    homes = [home for home in known if os.access(home / contents.WITHDRAWALS, os.R_OK)]
    if records.apply_missing({mark: path for home in homes for mark, path in records.files_in(home).items()}):
        rebuild_file()


def _place_files(backup: Backup, scratch: Path, undo: ExitStack) -> None:
    for name in backup.manifest.under(archive.HOME):
        draft, path = _unpack(backup, name, scratch), settings.HOME / name.removeprefix(archive.HOME)
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            undo.callback(path.unlink, missing_ok=True)
            # The folder may be a link to another disk.
            shutil.move(draft, path)
            disk.flush(path)


def _place_pictures(backup: Backup, undo: ExitStack) -> None:
    there = set(contents.stored_pictures())

    def place(name: str) -> None:
        content = backup.read(name)
        if name not in there:
            undo.callback(default_storage.delete, name)
        elif contents.read_picture(name) == content:
            return
        else:
            default_storage.delete(name)
        default_storage.save(name, ContentFile(content))
        with suppress(NotImplementedError):  # Only a folder has paths, and only it needs flushing.
            disk.flush(Path(default_storage.path(name)))

    list(contents.over_pictures(place, backup.manifest.under(archive.PICTURES)))


def _set_secret(secret: bytes, scratch: Path) -> None:
    if not os.environ.get("REFSTUDY_SECRET_KEY"):
        draft = scratch / archive.SECRET
        draft.touch(mode=0o600)
        draft.write_bytes(secret)
        disk.flush(draft)
        draft.replace(settings.HOME / archive.SECRET)


def _load(copy: Path, rows: dict[str, int]) -> None:
    if connection.vendor == "sqlite":
        _require_empty_database()
        sqlite.load_from(copy)
    else:
        from evalsite.backups import postgres

        migrate_schema()
        with transaction.atomic():
            postgres.lock_tables()
            _require_empty_database()
            postgres.load_from(copy, sum(rows.values()))
            loaded = sqlite.row_counts()
            if short := [table for table in rows.keys() - FRESH if loaded.get(table, 0) != rows[table]]:
                raise InputError(f"Nothing was restored: this version has no place for all of {short[0]}.")
    ContentType.objects.clear_cache()


def _may_be_loaded() -> bool:
    try:
        return Hold._meta.db_table in connection.introspection.table_names() and Hold.objects.exists()
    except (DatabaseError, InterfaceError):
        return True
