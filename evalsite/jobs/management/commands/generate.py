from argparse import ArgumentParser
from typing import Any

from evalsite.cli import commands
from evalsite.jobs.foreground import add_job_options
from evalsite.jobs.requested import generate_system
from evalsite.jobs.speakers.registry import SPEAKERS, every_registered, parameters_of


class Command(commands.Command):
    help = "Describe every target of a split with a model or by rule, and store that as a system."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("dataset")
        others = ", ".join(name + "MODEL" * name.endswith(":") for name in SPEAKERS)
        parser.add_argument("model", help=f"a trained model, or another speaker: {others}")
        parser.add_argument("--split", required=True)
        parser.add_argument("--system", required=True, metavar="NAME")
        how = parser.add_mutually_exclusive_group()
        how.add_argument(
            "--decoder", metavar="SPEC", help="such as beam:width=5 or nucleus:q=0.3 (default: greedy)"
        )
        how.add_argument(
            "--sweep", action="store_true", help="the paper's 18 settings, as systems 'NAME SPEC'"
        )
        parser.add_argument("--n", type=int, help="expressions for each target (default: 1, or 5 in a sweep)")
        parser.add_argument("--rerank", metavar="LISTENER", help="keep the best of the --n by this listener")
        parser.add_argument("--keep", type=int, metavar="K", help="how many --rerank keeps (default: 1)")
        parser.add_argument(
            "--rerank-endpoint",
            metavar="URL",
            help="the server of --rerank openai:MODEL (default: --endpoint)",
        )
        parser.add_argument("--seed", type=int, default=1)
        parser.add_argument("--trained-on", metavar="DATASET", help="if the model is another dataset's")
        for name, each in parameters_of(every_registered()).items():
            if name != "trained_on":
                text = f"{each.label}. {each.help}".replace("%", "%%")
                parser.add_argument(f"--{name.replace('_', '-')}", help=text)
        parser.add_argument(
            "--replace", action="store_true", help="discard a system of this name that differs"
        )
        parser.add_argument("--preview", type=int, metavar="N", help="show N targets' texts, and store none")
        parser.add_argument("--dry-run", action="store_true", help="check the request, and count its calls")
        add_job_options(parser)

    def handle(self, *, dataset: str, model: str, split: str, system: str, **options: Any) -> str:
        shared: tuple[str, ...] = ("decoder", "sweep", "n", "seed", "replace", "preview", "device", "queue")
        shared += ("rerank", "keep", "rerank_endpoint", "dry_run")
        how = {key: options[key] for key in (*shared, *parameters_of(every_registered()))}
        return generate_system(dataset, model, split, system, self.stdout.write, **how)
