from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand
from tqdm import tqdm

from evalsite.errors import InputError
from evalsite.server import site_url
from evalsite.studies.progress import progress_of
from evalsite.studies.simulation.crowd import fill_over_http

MOST_WORKERS = 1000


class Command(BaseCommand):
    help = "Fill an open study with simulated workers. The study is marked so, and then turns people away."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study")
        parser.add_argument("--url", help="where the site is running (default: where it last ran)")
        parser.add_argument("--workers", type=int, default=10, help="how many work at the same time")
        parser.add_argument(
            "--pace", type=float, default=0, metavar="SECONDS", help="the wait before each answer"
        )
        parser.add_argument("--seed", type=int, default=1)

    def handle(self, *, study: str, url: str | None, workers: int, pace: float, seed: int, **_: Any) -> str:
        if not 1 <= workers <= MOST_WORKERS:
            raise InputError(f"--workers must be from 1 to {MOST_WORKERS}.")
        address = (url or site_url()).rstrip("/")
        with tqdm(desc="Answering", unit=" answers", disable=None, leave=False) as bar:
            filled = fill_over_http(study, address, workers, seed=seed, pace=pace, on_answer=bar.update)
        made = progress_of(filled)
        waiting = f" {made.leased:,} slots are leased to workers who stopped." if made.leased else ""
        return f"{made.filled:,} of {made.slots:,} judgments, by {made.workers:,} SIMULATED workers.{waiting}"
