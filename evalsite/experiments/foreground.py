"""Seeing an experiment through in this process, for the command and the library."""

import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from analysis.messages import Option
from evalsite.errors import InputError
from evalsite.experiments import submit
from evalsite.experiments.display import Display, failure_of, summary_of
from evalsite.experiments.files import parse
from evalsite.experiments.folder import check_folder, write_folder
from evalsite.experiments.progress import Progress, progress_of
from evalsite.jobs import runner
from evalsite.jobs.batch import work_through

MOST_WORKERS = 64


class Outcome(NamedTuple):
    progress: Progress
    jobs: int
    """How many steps were missing."""
    files: Sequence[Path] = ()


def run(
    text: str | bytes,
    out: Path | None = None,
    *,
    only: Iterable[str] = (),
    workers: int = 1,
    device: str = "auto",
    queue: bool = False,
) -> Outcome:
    """Queue what is missing, see it through unless told to `queue` it, and write the folder if given."""
    check_workers(workers, queue=queue)
    if out:
        check_folder(parse(text).name, out)
    return complete(submit.request(text, only, device), out, workers, queue=queue)


def check_workers(workers: int, *, queue: bool) -> None:
    if not 1 <= workers <= MOST_WORKERS or (queue and workers > 1):
        limits = f" must be from 1 to {MOST_WORKERS}, and does not go with "
        raise InputError(Option("workers"), limits, Option("queue"), ".")


def complete(now: Progress, out: Path | None, workers: int = 1, *, queue: bool = False) -> Outcome:
    """Do the rest of `run`, once its steps are queued. If one fails, other results are still written."""
    if (jobs := len(now.jobs)) and queue:
        return Outcome(now, jobs)
    if jobs:
        now = _see_through(now, workers)
    if now.state == "done":
        return Outcome(now, jobs, write_folder(now.experiment, out) if out else ())
    if out and any(step.kind == "results" and step.state == "done" for step in now.steps):
        with suppress(InputError):
            write_folder(now.experiment, out)
    raise InputError(now.problem or failure_of(now))


def _see_through(now: Progress, workers: int) -> Progress:
    print(f"{now.experiment}: {summary_of(now)}.", file=sys.stderr)
    if any(job.state == job.State.RUNNING for job in now.jobs):
        print("A job was started before. Following it, or resuming it if it has died.", file=sys.stderr)
    display = Display(now)
    with display.bar, _handing_back():
        work_through([job.pk for job in now.jobs], display, workers)
        display.look()
        if runner.shutting_down.is_set():
            display.say(
                f"Interrupted, with {summary_of(display.now)}. The same command resumes it. Until then any "
                f"worker takes its jobs, unless you run `experiment cancel {now.experiment}`."
            )
            raise KeyboardInterrupt
    now.experiment.refresh_from_db(fields=["drafts"])
    return progress_of(now.experiment) if display.now.state == "done" else display.now


@contextmanager
def _handing_back() -> Iterator[None]:
    """Let Ctrl+C or a kill hand the running job back at its next batch. A second one stops it at once."""

    def stop(*_: Any) -> None:
        if runner.shutting_down.is_set():
            raise KeyboardInterrupt
        runner.shutting_down.set()

    is_main = threading.current_thread() is threading.main_thread()
    usual = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM) if is_main}
    try:
        yield
    finally:
        runner.shutting_down.clear()
        for number, handler in usual.items():
            signal.signal(number, handler)
