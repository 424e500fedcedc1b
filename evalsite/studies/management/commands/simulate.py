from argparse import ArgumentParser
from typing import Any

from tqdm import tqdm

from evalsite.cli import commands
from evalsite.crowd.subjects import find
from evalsite.errors import InputError
from evalsite.server.site import site_url
from evalsite.studies.models import Study
from evalsite.studies.simulation.crowd import Crowd
from evalsite.studies.simulation.outcome import outcome_of
from evalsite.studies.simulation.spammers import MOST_SPAMMERS

MOST_WORKERS = 1000


class Command(commands.Command):
    help = "Fill an open study with simulated workers. The study is marked so, and then turns people away."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study")
        parser.add_argument("--url", help="where the site is running (default: where it last ran)")
        parser.add_argument("--workers", type=int, default=10, help="how many work at the same time")
        parser.add_argument(
            "--pace", type=float, default=0, metavar="SECONDS", help="the wait before each answer"
        )
        parser.add_argument("--seed", type=int, default=1)
        parser.add_argument(
            "--spammers", type=float, default=0, metavar="SHARE", help="the share who do not try, such as 0.2"
        )

    def handle(self, *, study: str, url: str | None, workers: int, spammers: float, **options: Any) -> str:
        if not 1 <= workers <= MOST_WORKERS:
            raise InputError(f"--workers must be from 1 to {MOST_WORKERS}.")
        if not 0 <= spammers <= MOST_SPAMMERS:
            raise InputError(f"--spammers is a share from 0 to {MOST_SPAMMERS}, such as 0.2.")
        filled, address = find(study, Study), (url or site_url()).rstrip("/")
        with tqdm(desc="Answering", unit=" answers", disable=None, leave=False) as bar:
            crowd = Crowd(filled, address, options["seed"], options["pace"], spammers, bar.update)
            crowd.fill(workers)
        return outcome_of(filled, crowd.kinds, spammers)
