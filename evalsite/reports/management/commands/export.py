import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.scores.registry import optional_metrics, switched_on
from evalsite.cli import commands
from evalsite.crowd.models import Reported
from evalsite.crowd.subjects import find
from evalsite.reports.kinds import reporter_of


class Command(commands.Command):
    help = "Write a study's judgments or a game's rounds, with design, tables and figures to a folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="NAME", help="a study, a game or imported judgments")
        parser.add_argument("--out", type=Path, required=True, metavar="DIR")
        for each in optional_metrics():
            flag, text = f"--no-{each.name}", f"do not start {each.needs}"
            parser.add_argument(flag, dest=each.name, action="store_false", help=text)

    def handle(self, *, study: str, out: Path, **options: Any) -> str:
        reporter = reporter_of(find(study, Reported))
        print(f"{reporter.exporting} ...", file=sys.stderr)
        reporter.export(reporter.read(switched_on(options)), out)
        return f"Exported {study!r} to {out}. Its README.md lists the files."
