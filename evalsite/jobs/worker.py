"""A Celery worker for model jobs."""

import sys
import threading
from contextlib import suppress

from django.db import Error, close_old_connections

from evalsite.broker.celery_app import celery_app, consume
from evalsite.jobs import runner, states
from evalsite.jobs.broker import MODELS_QUEUE, RUN_JOB, wake

LOOK_SECONDS = 2

_busy = threading.Lock()


def run_job(number: int) -> None:
    with _busy:
        close_old_connections()
        if not runner.shutting_down.is_set() and (job := states.claim(number, foreground=False)):
            print(f"Job {number}: {job.title}", file=sys.stderr, flush=True)
            runner.run(job)
            job.refresh_from_db()
            print(f"Job {number}: {job.outcome or 'handed back.'}", file=sys.stderr, flush=True)
            # The messages of those that waited for it came too early.
            for later in states.waiting(needs_torch=True).filter(after=job):
                wake(later.pk)


def work(*, ends_with_input: bool = False) -> None:
    """One job at a time, in this very process: CUDA and data loaders do not survive Celery's fork."""
    celery_app().task(name=RUN_JOB)(run_job)
    threading.Thread(target=_look_for_work, daemon=True).start()
    consume(MODELS_QUEUE, runner.shutting_down, ends_with_input=ends_with_input)


def _look_for_work() -> None:
    """Stands in for messages that were lost, or whose job's runner died or had to wait for another."""
    while not runner.shutting_down.wait(LOOK_SECONDS):
        close_old_connections()
        with suppress(Error):
            if not _busy.locked() and (job := states.waiting(needs_torch=True).first()):
                wake(job.pk)
