"""The worker that `serve` keeps beside the site."""

from argparse import ArgumentParser, BooleanOptionalAction

from evalsite.jobs import states
from evalsite.jobs.asking import can_run_models
from evalsite.supervisor import keep_beside_site


def add_worker_option(parser: ArgumentParser, *, default: bool) -> None:
    usual = "yes" if default else "no, since REDIS_URL is set"
    text = f"also run queued jobs, and sync postings (default here: {usual})"
    parser.add_argument("--worker", action=BooleanOptionalAction, default=default, help=text)


def supervise() -> None:
    """Start a worker once there is a job for one, and again if it dies."""
    if can_run_models():
        keep_beside_site(["worker"], lambda: states.claimable().filter(foreground=False).exists())
