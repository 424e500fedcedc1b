"""Clearing what withdrawals have erased out of the home's files.

Each step is safe to repeat, and says whether it is done. One that must wait, as for a model in training, is
tried again later. What is done is noted in the home, since each machine has files of its own.
"""

import logging
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.db import Error, connection
from django.db.models import Count, Max
from django.utils import timezone

from evalsite.audit.log import record
from evalsite.audit.models import Action
from evalsite.corpus.models import HUMAN, ErasedText
from evalsite.corpus.withdrawal import erased_from
from evalsite.crowd.withdrawal import ACTOR
from evalsite.game.models import Player
from evalsite.jobs import withdrawal as jobs
from evalsite.reports.erasures import clear_outdated_caches
from evalsite.storage import database
from evalsite.storage.caches import key_of
from evalsite.studies.models import Assignment, Withdrawal
from evalsite.withdrawals import records, upgrade_copies

SMALL = 16 * 2**20
"""A database of up to this many bytes is rebuilt at once, since nobody would notice the wait."""
QUIET = timedelta(minutes=10)

logger = logging.getLogger(__name__)


class Step(NamedTuple):
    name: str
    """What is left to do, for the researcher."""
    run: Callable[[], bool | None]
    """Gives False if it must be tried again."""


def clean_up() -> None:
    """Take every step that is due. One that fails holds up no other."""
    for step in _steps():
        if not (note := _note_of(step)).exists():
            try:
                if step.run() is not False:
                    note.parent.mkdir(parents=True, exist_ok=True)
                    note.touch()
            except (OSError, ValueError, LookupError, Error, sqlite3.Error) as error:
                logger.warning("A withdrawal's step failed, and will be tried again: %s", error)


def unfinished() -> list[str]:
    return [step.name for step in _steps() if not _note_of(step).exists()]


def start_over() -> None:
    shutil.rmtree(_notes(), ignore_errors=True)


def _steps() -> Iterator[Step]:
    if not Withdrawal.objects.exists():
        return
    yield Step("keeping a record of the withdrawals in the home", records.write_missing)
    datasets = jobs.datasets_with_erasures()
    for model in dict.fromkeys(each for dataset in datasets for each in jobs.trained_on_erased(dataset)):
        name = f"erasing words from the model {model} ({model.dataset}), once it has no job running"
        yield Step(name, partial(jobs.erase_words, model))
    yield Step("telling the log what cannot be erased", _log_remains)
    yield Step("removing outdated zips of datasets, once they are packed", jobs.discard_exports)
    yield Step("clearing kept results", clear_outdated_caches)
    if connection.vendor == "sqlite":
        for path in upgrade_copies.paths():
            yield Step(f"erasing in {path}", partial(upgrade_copies.erase_in, path))
        yield Step("rebuilding the database's file, once nobody is at work", _rebuild)
        yield EMPTYING_LOG


EMPTYING_LOG = Step("emptying the database's -wal file, once no long read needs it", database.empty_log)


def _notes() -> Path:
    return settings.HOME / "cache" / "withdrawals"


def _note_of(step: Step) -> Path:
    """The file that says that the step is done for all that has been erased so far."""
    withdrawals = Withdrawal.objects.aggregate(Count("pk"), Max("applied_at"))
    return _notes() / key_of([step.name, withdrawals, ErasedText.objects.count()])


def _log_remains() -> None:
    with database.writing():
        for dataset in jobs.datasets_with_erasures():
            references = dataset.erased_texts.filter(system=HUMAN)
            last = references.aggregate(at=Max("erased_at"))["at"] or dataset.created_at
            for line in [erased_from(dataset), *jobs.remains_of(dataset)]:
                if not Action.objects.filter(actor=ACTOR, text=line, at__gte=last).exists():
                    record("", line, ACTOR)


def _rebuild() -> bool:
    """Rebuild the database's file. Answers wait meanwhile, and the disk must hold two more copies."""
    path = Path(connection.settings_dict["NAME"])
    size = path.stat().st_size
    if (size > SMALL and _is_anybody_at_work()) or shutil.disk_usage(path).free < 3 * size:
        return False
    database.rebuild_file()
    _note_of(EMPTYING_LOG).unlink(missing_ok=True)
    return True


def _is_anybody_at_work() -> bool:
    now = timezone.now()
    return (
        Assignment.objects.filter(state=Assignment.State.WORKING, expires_at__gt=now).exists()
        or Assignment.objects.filter(finished_at__gt=now - QUIET).exists()
        or Player.objects.filter(seen_at__gt=now - QUIET).exists()
    )
