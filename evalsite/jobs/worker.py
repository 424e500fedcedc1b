"""A Celery worker for model jobs."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress

from celery import signals
from django.db import DatabaseError, close_old_connections

from evalsite.jobs import running, states
from evalsite.jobs.broker import MODELS_QUEUE, RUN_JOB, celery_app, wake

LOOK_SECONDS = 2
GRACE_SECONDS = 10

_busy = threading.Lock()


def run_job(number: int) -> None:
    with _busy:
        if not running.shutting_down.is_set() and (job := states.claim(number, foreground=False)):
            print(f"Job {number}: {job.title}", file=sys.stderr, flush=True)
            running.run(job)
            job.refresh_from_db()
            print(f"Job {number}: {job.outcome or 'handed back.'}", file=sys.stderr, flush=True)


def work(*, ends_with_input: bool = False) -> None:
    """One job at a time, in this very process: CUDA and data loaders do not survive Celery's fork."""
    app = celery_app()
    app.task(name=RUN_JOB)(run_job)
    signals.worker_shutting_down.connect(lambda **_: running.shutting_down.set(), weak=False)
    threading.Thread(target=_look_for_work, daemon=True).start()
    if ends_with_input:
        threading.Thread(target=_end_with_input, daemon=True).start()
    alone = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
    app.Worker(
        pool="solo", queues=[MODELS_QUEUE], quiet=True, loglevel="WARNING", redirect_stdouts=False, **alone
    ).start()


def _look_for_work() -> None:
    """Stands in for messages that were lost, or whose job's runner died or had to wait for another."""
    while not running.shutting_down.wait(LOOK_SECONDS):
        close_old_connections()
        with suppress(DatabaseError):
            if not _busy.locked() and (job := states.claimable().filter(foreground=False).first()):
                wake(job.pk)


def _end_with_input() -> None:
    """The pipe from `serve` closes however that ends, kill -9 included."""
    os.read(sys.stdin.fileno(), 1)
    if not running.shutting_down.is_set():
        os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os._exit(1)
