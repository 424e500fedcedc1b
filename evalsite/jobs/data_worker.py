"""The worker for jobs that need no PyTorch. It needs no broker either."""

import signal
import threading

from evalsite.broker.celery_app import end_with_input
from evalsite.jobs import runner, states
from evalsite.jobs.models import Job
from evalsite.jobs.transfers import discard_upload


def stop_when_asked() -> None:
    """Have this process hand its job back on a signal, or when the process that started it ends."""
    stopping = runner.shutting_down
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    threading.Thread(target=end_with_input, args=[stopping], daemon=True).start()


def work_off_plain_jobs() -> None:
    """Run jobs and end when none is left, which gives back the memory that a large import took."""
    stop_when_asked()
    while not runner.shutting_down.is_set() and (job := _next_job()):
        if claimed := states.claim(job.pk, foreground=False):
            runner.run(claimed)
            # A job that was cancelled may have unpacked more since its files were removed.
            if (job := states.find_job(job.pk)).ended:
                discard_upload(job)


def _next_job() -> Job | None:
    """Choose the oldest job. Preparing pictures comes last, since nobody waits for it."""
    waiting = states.waiting(needs_torch=False)
    return waiting.exclude(kind=Job.Kind.PREPARE_PICTURES).first() or waiting.first()
