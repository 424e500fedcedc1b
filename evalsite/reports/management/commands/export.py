import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.scores.registry import optional_metrics, switched_on
from evalsite.cli import commands
from evalsite.crowd.models import Reported
from evalsite.crowd.subjects import find
from evalsite.reports.kinds import reporter_of
from evalsite.reports.subgroups import FOLDER, broken_down, write_breakdowns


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
        reporter = reporter_of(find(study, Reported))
        print(f"{reporter.exporting} ...", file=sys.stderr)
        data, breakdowns = reporter.read(switched_on(options)), []
        if options["by"]:
            report = reporter.report(data, {})
            breakdowns = [
                broken_down(reporter.subject, data, report, each) for each in dict.fromkeys(options["by"])
            ]
        reporter.export(data, out)
        write_breakdowns(breakdowns, out)
        more = f" The subgroups are in {out / FOLDER}." * bool(breakdowns)
        return f"Exported {study!r} to {out}. Its README.md lists the files.{more}"
