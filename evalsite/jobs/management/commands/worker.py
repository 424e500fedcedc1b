import os
import sys
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from evalsite.cli import commands
from evalsite.jobs.batch import help_with
from evalsite.jobs.data_worker import work_off_plain_jobs
from evalsite.jobs.submit import require_runner
from evalsite.jobs.worker import work


class Command(commands.Command):
    help = "Run queued training and generation, one job at a time."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--beside-site", action="store_true", help=SUPPRESS)
        parser.add_argument("--plain", action="store_true", help=SUPPRESS)
        parser.add_argument("--jobs", nargs="+", type=int, help=SUPPRESS)

    def handle(self, *, beside_site: bool, plain: bool, jobs: list[int] | None, **_: Any) -> None:
        if jobs:
            help_with(jobs)
            return
        if plain:
            os.nice(10)
            work_off_plain_jobs()
            return
        require_runner(queue=False)
        if beside_site:
            os.nice(10)
        else:
            print(
                "Waiting for jobs (Ctrl+C stops, and hands a running job back)", file=sys.stderr, flush=True
            )
        work(ends_with_input=beside_site)
