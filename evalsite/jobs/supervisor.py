"""The worker that `serve` keeps beside the site."""

import subprocess
import sys
import threading
import time
from argparse import ArgumentParser, BooleanOptionalAction
from contextlib import suppress

from django.db import DatabaseError, close_old_connections

from evalsite.jobs import states
from evalsite.jobs.asking import can_run_models

LOOK_SECONDS = 1


def add_worker_option(parser: ArgumentParser, *, default: bool) -> None:
    text = f"also run queued jobs (default here: {'yes' if default else 'no, since REDIS_URL is set'})"
    parser.add_argument("--worker", action=BooleanOptionalAction, default=default, help=text)


def supervise() -> None:
    """Start a worker once there is a job for one, and again if it dies."""
    if can_run_models():
        threading.Thread(target=_keep_a_worker, daemon=True).start()


def _keep_a_worker() -> None:
    command = [sys.executable, "-m", "evalsite", "worker", "--beside-site"]
    while True:
        time.sleep(LOOK_SECONDS)
        close_old_connections()
        with suppress(DatabaseError):
            if states.claimable().filter(foreground=False).exists():
                with subprocess.Popen(command, stdin=subprocess.PIPE) as worker:
                    worker.wait()
