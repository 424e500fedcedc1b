"""The backup file: a zip whose last member, the manifest, describes all the others."""

import hashlib
import json
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import IO, Annotated
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from pydantic import BaseModel, StringConstraints, model_validator

from analysis import __version__
from evalsite.backups.schema import Migration, refuse_newer
from evalsite.errors import InputError
from evalsite.plurals import counted

FORMAT = 1
MANIFEST, DATABASE, SECRET = "manifest.json", "refstudy.sqlite3", "secret-key"
PICTURES, HOME = "pictures/", "home/"
MARK = b"Refstudy backup"
CHUNK = 2**20
DAMAGE = (BadZipFile, EOFError, KeyError, NotImplementedError, OSError, RuntimeError, ValueError, zlib.error)


class Manifest(BaseModel):
    format: int = FORMAT
    version: str = __version__
    taken_at: datetime
    home: str = ""
    """Where it was taken. That folder may know of later withdrawals."""
    migrations: list[Migration]
    rows: dict[str, int]
    sha256: dict[str, Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")]]

    @model_validator(mode="after")
    def _has_only_ours(self) -> "Manifest":
        others = {name for name in self.sha256 if not name.startswith((PICTURES, HOME))}
        parts = {part for name in self.sha256 for part in name.replace("\\", "/").split("/")}
        if others != {DATABASE, SECRET} or parts & {"", ".", ".."}:
            raise ValueError("unexpected members")
        return self

    @property
    def summary(self) -> str:
        pictures = counted(len(self.under(PICTURES)), "picture")
        others = counted(len(self.under(HOME)), "other file")
        return f"{sum(self.rows.values()):,} rows, {pictures} and {others}"

    def under(self, prefix: str) -> list[str]:
        return [name for name in self.sha256 if name.startswith(prefix)]


def add(archive: ZipFile, name: str, content: IO[bytes]) -> str:
    """Write a member of the archive, and give its sha256."""
    info, digest = ZipInfo(name, time.localtime()[:6]), hashlib.sha256()
    info.external_attr = 0o100600 << 16
    info.compress_type = ZIP_DEFLATED if name in (DATABASE, MANIFEST) else ZIP_STORED
    info._compresslevel = 1  # type: ignore[attr-defined]
    with archive.open(info, "w", force_zip64=not name.startswith(PICTURES)) as member:
        while chunk := content.read(CHUNK):
            digest.update(chunk)
            member.write(chunk)
    return digest.hexdigest()


def seal(archive: ZipFile, manifest: Manifest) -> None:
    add(archive, MANIFEST, BytesIO(manifest.model_dump_json(indent=1).encode()))
    archive.comment = MARK


def is_backup(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - len(MARK)))
        return file.read() == MARK


class Backup:
    def __init__(self, path: Path, archive: ZipFile) -> None:
        self.path, self._archive = path, archive
        with self._reading(MANIFEST):
            content = json.loads(archive.read(MANIFEST))
            if isinstance(content, dict) and content["format"] != FORMAT:
                raise InputError(
                    f"{path} is from a newer Refstudy: it has format {content['format']}, and this version "
                    f"({__version__}) reads format {FORMAT}. Install the newer version."
                )
            self.manifest = Manifest.model_validate(content)
        refuse_newer(self.manifest.migrations, str(path))

    def chunks(self, name: str) -> Iterator[bytes]:
        """Read a member piece by piece, and raise after the last if it is not what was backed up."""
        digest = hashlib.sha256()
        with self._reading(name), self._archive.open(name) as member:
            while chunk := member.read(CHUNK):
                digest.update(chunk)
                yield chunk
            if digest.hexdigest() != self.manifest.sha256[name]:
                raise ValueError

    def read(self, name: str) -> bytes:
        return b"".join(self.chunks(name))

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        try:
            yield
        except DAMAGE as error:
            raise InputError(
                f"{self.path} is damaged: its {name} is missing or has changed. Nothing was restored."
            ) from error


@contextmanager
def open_backup(path: Path) -> Iterator[Backup]:
    try:
        archive = ZipFile(path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except DAMAGE as error:
        raise InputError(f"{path} is cut short, damaged, or not a Refstudy backup.") from error
    with archive:
        if archive.comment != MARK and MANIFEST not in archive.namelist():
            raise InputError(f"{path} is not a Refstudy backup: it has no {MANIFEST}.")
        yield Backup(path, archive)
