from argparse import ArgumentParser
from typing import Any

from evalsite.cli import commands
from evalsite.corpus.outputs import outputs_file


class Command(commands.Command):
    help = "Print a system's expressions as the JSON that import_outputs reads."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("dataset", metavar="DATASET")
        parser.add_argument("system", metavar="SYSTEM", help="a system, or human for the references")

    def handle(self, *, dataset: str, system: str, **_: Any) -> None:
        self.stdout.write(outputs_file(dataset, system))
