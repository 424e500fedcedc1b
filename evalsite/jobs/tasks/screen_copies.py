"""The job that makes the screen-sized copies which nobody is waiting for yet.

Those are the pictures of a game beyond its first rounds, those of a study or game that an earlier release
opened, and large ones that the console may be asked to show.
"""

import time
from collections.abc import Callable

from django.db.models import Q, QuerySet

from evalsite.corpus.bulk import update
from evalsite.corpus.models import Dataset
from evalsite.corpus.screen_copies import SUFFIX, ScreenCopy, copies_of, large_pictures, make_each, unmade
from evalsite.errors import InputError
from evalsite.game.lifecycle import in_order_of_play
from evalsite.game.models import Game, GameTarget
from evalsite.jobs import states
from evalsite.jobs.models import Job
from evalsite.jobs.runner import Stopped
from evalsite.jobs.submit import submit_plain
from evalsite.plurals import counted
from evalsite.storage.database import writing
from evalsite.studies.models import Study, StudyTarget
from generators.observer import Observer

RUNNING = (Study.State.OPEN, Study.State.PAUSED, Study.State.STOPPED)
LOOK_SECONDS = 1
ROWS_A_WRITE = 2000


class Backlog:
    """Queues the job when there is work for it. It looks for work only after something has changed."""

    def __init__(self) -> None:
        self.seen: object = None

    def queue_if_needed(self) -> None:
        state = _state()
        if state == self.seen:
            return
        if Job.objects.filter(kind=Job.Kind.PREPARE_PICTURES, ended_at=None).exists():
            # One from before this start begins afresh. Any other may have missed the change.
            self.seen = self.seen or state
            return
        if _study_targets().exists() or _game_targets().exists() or unmade(_large_copies()):
            submit_plain(Job.Kind.PREPARE_PICTURES, "Prepare pictures for the screen", {})
        self.seen = state


def _state() -> object:
    """Returns what is quick to ask, and differs after an import or an opening."""
    running = [set(kind.objects.filter(state__in=RUNNING).values_list("pk")) for kind in (Study, Game)]
    imports = Job.objects.filter(kind=Job.Kind.IMPORT_DATASET, state=Job.State.DONE).count()
    return running, imports, set(Dataset.objects.values_list("pk"))


def _unprepared() -> Q:
    """An earlier release's copy of a small picture stays, so that its study goes on showing the same."""
    return Q(file="") | (Q(picture__in=large_pictures()) & ~Q(file__endswith=SUFFIX))


def _study_targets() -> QuerySet[StudyTarget]:
    return StudyTarget.objects.filter(_unprepared(), study__state__in=RUNNING)


def _game_targets() -> QuerySet[GameTarget]:
    return GameTarget.objects.filter(_unprepared(), game__state__in=RUNNING)


def _large_copies() -> list[ScreenCopy]:
    return list(copies_of(large_pictures().order_by("id").values_list("pk", flat=True)).values())


def prepare_pictures(job: Job, observer: Observer) -> Callable[[], str]:
    """Makes the copies, those that people will see soonest first. One bad picture stops no other."""
    observer.progress("Looking for pictures", 0, 0)
    of_studies = dict(_study_targets().values_list("pk", "picture"))
    rows = list(
        _game_targets().order_by("id").values_list("pk", "picture", "reserved", "alone", "expressions")
    )
    copies = copies_of([*of_studies.values(), *in_order_of_play([row[1:] for row in rows])])
    faults = dict(make_each([*copies.values(), *_large_copies()], _giving_way(observer)))
    failed = {copy.name for copy in faults}
    names = {picture: copy.name for picture, copy in copies.items() if copy.name not in failed}
    _attach(StudyTarget, of_studies, names)
    _attach(GameTarget, {row[0]: row[1] for row in rows}, names)
    for fault in faults.values():
        observer.log(str(fault))
    if faults:
        raise InputError(f"{counted(len(faults), 'picture')} could not be prepared. The log names them.")
    return lambda: "The pictures are ready."


def _giving_way(observer: Observer) -> Callable[[int, int], None]:
    """Reports progress, and hands the job back when another waits, since this one can take an hour."""
    looked = time.monotonic()

    def progress(done: int, total: int) -> None:
        nonlocal looked
        observer.progress("Preparing pictures", done, total)
        if time.monotonic() >= looked + LOOK_SECONDS:
            looked = time.monotonic()
            if states.waiting(needs_torch=False).exclude(kind=Job.Kind.PREPARE_PICTURES).exists():
                raise Stopped

    return progress


def _attach(model: type[StudyTarget | GameTarget], pictures: dict[int, int], names: dict[int, str]) -> None:
    """Names each target's copy in its row, in transactions so short that no answer waits for one."""
    rows = [(target, names[picture]) for target, picture in pictures.items() if picture in names]
    for start in range(0, len(rows), ROWS_A_WRITE):
        with writing():
            update(model, "file", dict(rows[start : start + ROWS_A_WRITE]))
