"""Our own copies of pictures, named by content so that datasets share them."""

import hashlib
import os
import threading
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage
from filelock import FileLock, Timeout

from evalsite.corpus.models import Leftovers
from evalsite.storage.locks import Lock

LISTED_FROM = 100

_naming = threading.Lock()


class _Finished(File):  # type: ignore[type-arg]
    """Django's folder storage renames such a file into place, where it would otherwise write bit by bit."""

    def temporary_file_path(self) -> str:
        return str(self.name)


def held_among(names: Collection[str]) -> set[str]:
    """A bucket lists a thousand files in the time that it takes to ask after a few."""
    if len(names) >= LISTED_FROM and hasattr(default_storage, "names_under"):
        return set(names).intersection(default_storage.names_under("pictures/"))
    return set(filter(default_storage.exists, names))


def removal_lock() -> FileLock:
    """Make the lock that is held while the pictures of deleted datasets are being removed."""
    return FileLock(settings.HOME / ".removal-lock", timeout=0)


def will_stay(names: set[str]) -> bool:
    """Say whether all these pictures are stored, and stay so until the transaction ends."""
    Lock.PICTURES.share()
    if any(names.intersection(each) for each in Leftovers.objects.values_list("pictures", flat=True)):
        try:
            # A removal that begins after this waits for the transaction, and so sees its rows.
            with removal_lock():
                pass
        except Timeout:
            return False
    return names <= held_among(names)


def read_stored(name: str) -> bytes:
    with default_storage.open(name) as file:
        return bytes(file.read())


def keep_copy(content: bytes, extension: str) -> str:
    """Stores a picture under its digest, and returns that name."""
    digest = hashlib.sha256(content).hexdigest()
    return keep_as(f"pictures/{digest[:2]}/{digest}.{extension}", content)


def keep_as(name: str, content: bytes) -> str:
    """Stores a file unless its name is taken, and returns the name. A file under it is always whole."""
    if default_storage.exists(name):
        return name
    if not isinstance(default_storage, FileSystemStorage):
        return default_storage.save(name, ContentFile(content))
    # A rename is atomic only within one file system.
    incoming = Path(settings.MEDIA_ROOT) / "incoming"
    incoming.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=incoming) as folder:
        draft = Path(folder) / "draft"
        with draft.open("wb") as out:
            out.write(content)
            out.flush()
            os.fsync(out.fileno())
        # Given a name that another thread has just taken, the storage would keep a second copy beside it.
        with _naming, draft.open("rb") as file:
            return name if default_storage.exists(name) else default_storage.save(name, _Finished(file))
