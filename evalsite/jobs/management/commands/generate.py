from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from evalsite.jobs.ask_generation import ask_generation
from evalsite.jobs.terminal import add_job_options, see_through


class Command(BaseCommand):
    help = "Describe every target of a split with a trained model, and store that as a system."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("dataset")
        parser.add_argument("model")
        parser.add_argument("--split", required=True)
        parser.add_argument("--system", required=True, metavar="NAME")
        how = parser.add_mutually_exclusive_group()
        how.add_argument(
            "--decoder", default="greedy", metavar="SPEC", help="such as beam:width=5 or nucleus:q=0.3"
        )
        how.add_argument(
            "--sweep", action="store_true", help="the paper's 18 settings, as systems 'NAME SPEC'"
        )
        parser.add_argument("--n", type=int, help="expressions for each target (default: 1, or 5 in a sweep)")
        parser.add_argument("--seed", type=int, default=1)
        parser.add_argument("--trained-on", metavar="DATASET", help="if the model is another dataset's")
        parser.add_argument(
            "--replace", action="store_true", help="discard a system of this name that differs"
        )
        add_job_options(parser)

    def handle(self, *, dataset: str, model: str, split: str, system: str, **options: Any) -> str:
        how = {key: options[key] for key in ("n", "seed", "trained_on", "replace", "device", "queue")}
        decoder = None if options["sweep"] else options["decoder"]
        return see_through(
            ask_generation(dataset, model, split, system, decoder=decoder, **how), options["queue"]
        )
