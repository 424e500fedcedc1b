"""Files on their way in or out: uploads that wait for their job, and exports that wait to be fetched."""

import secrets
import shutil
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.storage import FileSystemStorage

from evalsite.jobs.models import Job

# On a full disk, workers' answers could not be stored.
RESERVE = 2**30
KEPT_SECONDS = 24 * 3600
PRIVATE = ".private"
"""Ends the key of an upload that holds workers' ids. Backups leave out transfers with a dot in their name."""
PRIVATE_SECONDS = 3600


def place(key: str = "") -> Path:
    return Path(settings.FILE_UPLOAD_TEMP_DIR) / key


def room() -> int:
    """The bytes that a transfer may still take."""
    return max(0, shutil.disk_usage(place()).free - RESERVE)


def keep_upload(files: Mapping[str, Sequence[Any]], *, private: bool) -> str:
    """Move each field's files into a folder of that name. Returns the key for `arguments["upload"]`."""
    sweep()
    key = secrets.token_hex(16) + PRIVATE * private
    for field, chosen in files.items():
        (place(key) / field).mkdir(parents=True)
        for file in chosen:
            FileSystemStorage(place(key) / field).save(file.name, file)
    return key


def discard_upload(job: Job) -> None:
    """Remove the files of a job that has ended, unless it is a preview that waits for the researcher."""
    waits = job.kind == Job.Kind.PREVIEW_UPLOAD and job.state == Job.State.DONE
    if not waits and (key := job.arguments.get("upload")):
        remove(key)


def remove(key: str) -> None:
    shutil.rmtree(place(key), ignore_errors=True)


def preview_of(job: Job) -> Path:
    """Give the file of what a preview found. It is kept with the upload, so that the two go together."""
    return place(job.arguments["upload"]) / "preview.json"


def export_of(job: Job) -> Path:
    return place(f"dataset-{job.pk}.zip")


def discard_earlier_exports() -> None:
    """Remove the zips that releases up to 0.2.0 packed. None is served, as pictures' metadata is in them."""
    for path in place().glob("export-*.zip"):
        path.unlink(missing_ok=True)


def sweep() -> None:
    """Remove old exports, uploads that nobody confirmed, and whatever a crash left behind."""
    discard_earlier_exports()
    waiting = {job.arguments.get("upload") for job in Job.objects.filter(ended_at=None)}
    for path in place().iterdir():
        kept = PRIVATE_SECONDS if path.suffix == PRIVATE else KEPT_SECONDS
        with suppress(FileNotFoundError):
            if path.name not in waiting and path.stat().st_mtime < time.time() - kept:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
