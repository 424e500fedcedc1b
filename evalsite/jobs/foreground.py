"""Running or following a job from a command."""

import sys
import time
from argparse import ArgumentParser

from tqdm import tqdm

from evalsite.errors import InputError
from evalsite.jobs import runner, states
from evalsite.jobs.models import Job
from generators.observer import Observer

LOOK_SECONDS = 0.5


class Display(Observer):
    """Progress and log lines on standard error."""

    def __init__(self) -> None:
        self.bar = tqdm(leave=False, disable=None)

    def progress(self, stage: str, done: int, total: int) -> None:
        if self.bar.disable:
            return
        if (stage, total) != (self.bar.desc, self.bar.total) or done < self.bar.n:
            self.bar.set_description_str(stage, refresh=False)
            self.bar.reset(total)
        self.bar.update(done - self.bar.n)

    def log(self, line: str) -> None:
        tqdm.write(line, sys.stderr)


def add_job_options(parser: ArgumentParser) -> None:
    parser.add_argument("--queue", action="store_true", help="hand the job to a Celery worker, and return")
    parser.add_argument(
        "--device", default="auto", help="cuda, cuda:1, mps or cpu (default: the best there is)"
    )


def see_through(job: Job, queue: bool) -> str:
    """Run a foreground job here, or say how to follow a queued one."""
    if queue:
        runners = "`serve` or `worker`" if job.needs_torch else "`serve`"
        return f"Queued job {job.pk}. It runs under {runners}; `job wait {job.pk}` follows it."
    if job.state == Job.State.RUNNING:
        print(
            f"Job {job.pk} was started before. Following it, or resuming it if it has died.", file=sys.stderr
        )
    return follow(job, take_over=True)


def follow(job: Job, *, take_over: bool = False) -> str:
    """Show the job until it ends, and return its outcome."""
    display = Display()
    seen = job.log.count() if take_over else 0
    try:
        while True:
            if take_over and (claimed := states.claim(job.pk, foreground=True)):
                runner.run(claimed, display)
                seen = job.log.count()
            job = states.find_job(job.pk)
            for line in job.log.order_by("id")[seen:]:
                display.log(line.text)
                seen += 1
            if job.state == Job.State.DONE:
                return job.outcome
            if job.ended or job.obstacle or (job.stranded and not take_over):
                raise InputError(f"Job {job.pk} did not finish. {job.status}")
            display.progress(job.stage if job.total else job.status, job.done, job.total)
            time.sleep(LOOK_SECONDS)
    finally:
        display.bar.close()
