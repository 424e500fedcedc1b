"""The workers that `serve` keeps beside the site."""

from argparse import ArgumentParser, BooleanOptionalAction
from contextlib import suppress

from evalsite.jobs import states, transfers
from evalsite.jobs.submit import can_run_models
from evalsite.jobs.tasks.screen_copies import Backlog
from evalsite.server.sidecars import keep_beside_site


def add_worker_option(parser: ArgumentParser, *, default: bool) -> None:
    usual = "yes" if default else "no, since REDIS_URL is set"
    text = f"also run queued jobs of models, and sync postings (default here: {usual})"
    parser.add_argument("--worker", action=BooleanOptionalAction, default=default, help=text)


def supervise() -> None:
    """Start a worker once there is a job for one, and again if it dies."""
    if can_run_models():
        keep_beside_site(["worker"], lambda: states.waiting(needs_torch=True).exists())


def supervise_plain_jobs() -> None:
    """Whatever other workers there are, since uploads arrive on this machine."""
    backlog = Backlog()

    def is_needed() -> bool:
        with suppress(OSError):
            transfers.sweep()
        # A bucket that is out of reach must not hold up the jobs that do without it.
        with suppress(OSError):
            backlog.queue_if_needed()
        return states.waiting(needs_torch=False).exists()

    keep_beside_site(["worker", "--plain"], is_needed)
