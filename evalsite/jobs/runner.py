"""Running a claimed job, the same way in a command and in a worker."""

import errno
import shutil
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from django.conf import settings
from django.db import Error, InterfaceError, OperationalError, close_old_connections, connection
from django.utils.module_loading import import_string

from analysis.messages import Message, Remedy, UserError, message_of
from evalsite.jobs import states
from evalsite.jobs.models import Job
from generators.observer import Observer

Work = Callable[[Job, Observer], Callable[[], str]]
"""Does the slow part, and returns the quick one: a function that stores the results and describes them.

That description, like an error of the work, may be a `Message`, and the job keeps both its wordings."""

# By name, so that only a process that runs a job loads torch.
WORK: dict[str, str] = {
    Job.Kind.TRAIN: "evalsite.jobs.tasks.trained_models.train",
    Job.Kind.GENERATE: "evalsite.jobs.tasks.generate.generate",
    Job.Kind.IMPORT_DATASET: "evalsite.jobs.tasks.data.import_dataset",
    Job.Kind.IMPORT_OUTPUTS: "evalsite.jobs.tasks.data.import_outputs",
    Job.Kind.IMPORT_SCORES: "evalsite.jobs.tasks.data.import_scores",
    Job.Kind.IMPORT_JUDGMENTS: "evalsite.jobs.tasks.data.import_judgments",
    Job.Kind.REPLICATE: "evalsite.jobs.tasks.replicate.replicate",
    Job.Kind.PREVIEW_UPLOAD: "evalsite.jobs.tasks.previews.preview_upload",
    Job.Kind.EXPORT_DATASET: "evalsite.jobs.tasks.data.export_dataset",
    Job.Kind.FETCH_PICTURES: "evalsite.jobs.tasks.data.fetch_pictures",
    Job.Kind.PREPARE_PICTURES: "evalsite.jobs.tasks.screen_copies.prepare_pictures",
    Job.Kind.OPEN_DRAFT: "evalsite.jobs.tasks.open_draft.open_draft",
    Job.Kind.OPEN_WAVE: "evalsite.jobs.tasks.open_wave.open_wave",
    Job.Kind.SCORE: "evalsite.jobs.tasks.score.score",
    Job.Kind.EXPERIMENT_RESULTS: "evalsite.experiments.tasks.make_results",
    Job.Kind.EXPERIMENT_DRAFT: "evalsite.experiments.tasks.make_draft",
}
BEAT_SECONDS = 1
ROOM_TO_RESUME = 100 * 2**20

shutting_down = threading.Event()


class Stopped(BaseException):
    """Ends the work early. It is not an Exception, so that no handler inside the work can swallow it."""


class _Reporter(Observer):
    def __init__(self, job: Job, onlooker: Observer) -> None:
        self.job, self.onlooker, self.lost = job, onlooker, False

    def progress(self, stage: str, done: int, total: int) -> None:
        if self.lost or shutting_down.is_set():
            raise Stopped
        self.job.stage, self.job.done, self.job.total = stage, done, total
        self.onlooker.progress(stage, done, total)

    def log(self, line: str) -> None:
        _patiently(partial(states.log, self.job, line))
        self.onlooker.log(line)


def run(job: Job, onlooker: Observer | None = None) -> None:
    reporter = _Reporter(job, onlooker or Observer())
    try:
        with _heartbeat(reporter):
            work: Work = import_string(WORK[job.kind])
            store = work(job, reporter)
        # Storing is tried once, since it may use up what it stores. So first see that the database is there.
        _patiently(partial(states.renew, job))
        states.finish(job, store)
    except Stopped:
        states.hand_back(job)
    except UserError as error:
        # Ctrl+C reaches METEOR's Java too, whose end is then no fault of the job's.
        if shutting_down.is_set():
            states.hand_back(job)
        else:
            states.abandon(job, Job.State.FAILED, message_of(error))
    except KeyboardInterrupt:
        again = Remedy("The same command", "Retrying")
        states.abandon(job, Job.State.CANCELLED, Message("Interrupted. ", again, " resumes it."))
        raise
    except Exception as error:
        if _will_pass(error, job):
            _sit_out(error, reporter)
            return
        _patiently(partial(states.log, job, traceback.format_exc()))
        trace = Remedy(f" (`job show {job.pk}` has the trace)", " (the log has the trace)")
        states.abandon(job, Job.State.FAILED, Message(f"{type(error).__name__}: {error}", trace))


def _patiently(write: Callable[[], object]) -> None:
    """Repeat a write until the database is back, since its restart must not end hours of training."""
    while True:
        try:
            write()
            return
        except (OperationalError, InterfaceError):
            if connection.in_atomic_block or shutting_down.wait(BEAT_SECONDS):
                raise
            connection.close()


def _will_pass(error: Exception, job: Job) -> bool:
    """Tell whether to wait the error out. An import that fills the disk must fail, to free the room."""
    lacks_room = isinstance(error, OSError) and error.errno == errno.ENOSPC and job.needs_torch
    return not job.foreground and (lacks_room or isinstance(error, OperationalError | InterfaceError))


def _sit_out(error: Exception, reporter: _Reporter) -> None:
    """Wait for room if need be, then let the lease run out. That counts as a death, so retries end."""
    with _heartbeat(reporter), suppress(Stopped):
        reporter.log(f"Interrupted by {type(error).__name__}: {error}".splitlines()[0])
        while isinstance(error, OSError) and shutil.disk_usage(settings.HOME).free < ROOM_TO_RESUME:
            reporter.progress("Waiting for room on the disk", 0, 0)
            shutting_down.wait(BEAT_SECONDS)


@contextmanager
def _heartbeat(reporter: _Reporter) -> Iterator[None]:
    """Keep renewing the lease on a thread, since loading data or one slow step can outlast it."""
    ended = threading.Event()

    def beat() -> None:
        while not ended.wait(BEAT_SECONDS) and not reporter.lost:
            close_old_connections()
            # If the database is away for long, the lease runs out and the next beat says so.
            with suppress(Error):
                reporter.lost = not states.renew(reporter.job)
        connection.close()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
