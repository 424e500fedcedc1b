"""Taking a backup while the site runs."""

import os
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import IO, NamedTuple
from zipfile import ZipFile

from django.conf import settings
from django.db import connection
from django.utils import timezone

from evalsite.backups import archive, contents, disk, schema, sqlite
from evalsite.backups.archive import Manifest
from evalsite.backups.keys import require_sites_key
from evalsite.errors import InputError
from evalsite.storage.database import migrate_if_needed

PICTURED = ("corpus_picture", "studies_studytarget", "game_gametarget")


class Taken(NamedTuple):
    path: Path
    manifest: Manifest
    warnings: list[str]


def back_up(path: Path) -> Taken:
    """Back up into a new file. If `path` is a folder, the file goes in it and is named for the time."""
    schema.connect()
    if not schema.applied():
        migrate_if_needed()
    schema.refuse_newer(schema.applied(), "The database")
    require_sites_key()
    with disk.explaining("No backup was written", path):
        if path.is_dir():
            path /= f"refstudy-{timezone.now():%Y%m%d-%H%M%S}.zip"
        if os.path.lexists(path):
            raise InputError(f"{path} exists already, and a backup overwrites nothing. Choose another name.")
        if not path.parent.is_dir():
            raise InputError(f"There is no folder {path.parent} to write the backup in.")
        with contents.files_lock(), disk.scratch_in(path.parent) as scratch:
            taken_at = timezone.now()
            migrations, rows, pictured = _snapshot(copy := scratch / archive.DATABASE)
            with ZipFile(draft := scratch / "backup", "x") as packed:
                sha256 = {name: archive.add(packed, name, file) for name, file in _members(copy)}
                manifest = Manifest(
                    taken_at=taken_at,
                    home=str(settings.HOME),
                    migrations=migrations,
                    rows=rows,
                    sha256=sha256,
                )
                archive.seal(packed, manifest)
            disk.put_in_place(draft, path)
    return Taken(path, manifest, list(_warnings(manifest, pictured)))


def _snapshot(copy: Path) -> tuple[list[schema.Migration], dict[str, int], set[str]]:
    """Copy the database, and give the copy's migrations, its row counts and the pictures that it names."""
    if connection.vendor == "sqlite":
        sqlite.save_to(copy)
    else:
        from evalsite.backups import postgres

        postgres.save_to(copy)
    with sqlite.standing_in(copy), connection.cursor() as cursor:
        rows, pictured = sqlite.row_counts(), set[str]()
        for table in rows.keys() & PICTURED:
            cursor.execute(f"SELECT DISTINCT file FROM {table} WHERE file <> ''")
            pictured.update(name for (name,) in cursor)
        return schema.applied(), rows, pictured


def _members(copy: Path) -> Iterator[tuple[str, IO[bytes]]]:
    with copy.open("rb") as database:
        yield archive.DATABASE, database
    copy.unlink()
    yield archive.SECRET, BytesIO(settings.SECRET_KEY.encode())
    for name, file in contents.home_files():
        yield archive.HOME + name, file
    names = contents.stored_pictures()
    yield from zip(names, map(BytesIO, contents.over_pictures(contents.read_picture, names)), strict=True)


def _warnings(manifest: Manifest, pictured: set[str]) -> Iterator[str]:
    if not manifest.rows.get("corpus_dataset") and not manifest.rows.get("judgments_import"):
        yield f"The database holds no data. Are REFSTUDY_HOME ({settings.HOME}) and DATABASE_URL the site's?"
    if missing := sorted(pictured - manifest.sha256.keys()):
        yield f"Pictures that storage lacks, and so the backup: {len(missing):,}, such as {missing[0]}."
