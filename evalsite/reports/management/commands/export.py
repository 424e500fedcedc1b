import sys
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from analysis.scores.registry import optional_metrics, switched_on
from evalsite.cli import commands
from evalsite.reports.export import export_named


class Command(commands.Command):
    help = "Write a study's judgments or a game's rounds, with design, tables and figures to a folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="NAME", help="a study, a game or imported judgments")
        parser.add_argument("--out", type=Path, required=True, metavar="DIR")
        text = "also write the results broken down by this column; may be repeated"
        parser.add_argument("--by", action="append", metavar="COLUMN", help=text)
        for each in optional_metrics():
            flag, text = f"--no-{each.name}", f"do not start {each.needs}"
            parser.add_argument(flag, dest=each.name, action="store_false", help=text)

    def handle(self, *, study: str, out: Path, **options: Any) -> str:
        say = partial(print, file=sys.stderr)
        return export_named(study, out, options["by"] or (), switched_on(options), say)
