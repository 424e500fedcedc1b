"""Removing the files of what was deleted, once that is committed and if nothing else uses them."""

import logging
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction
from filelock import Timeout

from evalsite.backups.contents import files_lock, over_pictures, stored_pictures
from evalsite.corpus.copies import removal_lock
from evalsite.corpus.models import Leftovers, Picture
from evalsite.corpus.screen_copies import SUFFIX, stem_of
from evalsite.game.models import GameTarget
from evalsite.jobs.models import Job
from evalsite.storage.database import writing
from evalsite.storage.locks import Lock
from evalsite.studies.models import StudyTarget

FEATURES = "features"
"""The folder of the home in which all models cache what they have extracted from pictures."""


def note(pictures: Iterable[str] = (), paths: Iterable[Path] = ()) -> None:
    """Note, within the transaction that deletes their rows, the files to remove after it.

    Screen copies are left out, since they go with their originals.
    """
    names, within = (
        sorted({name for name in pictures if name and not name.endswith(SUFFIX)}),
        [each.relative_to(settings.HOME).as_posix() for each in paths],
    )
    if names or within:
        Leftovers.objects.create(pictures=names, paths=within)
        transaction.on_commit(free)


def free() -> None:
    """Remove the files that are noted. Those that must wait, as for a backup, go at a later command."""
    try:
        with suppress(Timeout), files_lock(timeout=0), removal_lock():
            # This waits for any import that is writing rows, which may name the same pictures.
            with transaction.atomic():
                Lock.PICTURES.take_alone()
                noted = list(Leftovers.objects.order_by("pk"))
            for each in noted:
                if (
                    FEATURES in each.paths
                    and Job.objects.filter(needs_torch=True, state=Job.State.RUNNING).exists()
                ):
                    continue
                _remove_pictures(each.pictures)
                for path in (settings.HOME / name for name in each.paths):
                    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
                with writing():
                    each.delete()
    except OSError as error:
        logging.getLogger(__name__).warning("Deleted files stay until a later command: %s", error)


def _remove_pictures(names: Collection[str]) -> None:
    """Remove those that no row names, and their screen copies."""
    if not names:
        return
    stored = stored_pictures()
    used = {
        name
        for model in (Picture, StudyTarget, GameTarget)
        for name in model._default_manager.values_list("file", flat=True)
    }
    originals = set(names) - used
    stems = set(map(stem_of, originals))
    unused = [name for name in stored if name in originals or name.rpartition("-")[0] in stems]
    list(over_pictures(default_storage.delete, [name for name in unused if name not in used]))
