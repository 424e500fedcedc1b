import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.scores.registry import optional_metrics, switched_on
from analysis.tables import wrapped
from evalsite.cli import commands
from evalsite.crowd.models import Reported
from evalsite.crowd.subjects import find
from evalsite.errors import InputError
from evalsite.reports import beside
from evalsite.reports.kinds import reporter_of


class Command(commands.Command):
    help = "Print the ranking and the main table of a study, a game or imported judgments."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="NAME", help="a study, a game or imported judgments")
        parser.add_argument("--format", choices=["text", "json"], default="text")
        parser.add_argument("--all", action="store_true", help="every table, and each comparison in words")
        for each in optional_metrics():
            text = f"--all, with {each.label} too; starts {each.needs}"
            parser.add_argument(f"--{each.name}", action="store_true", help=text)
        both = parser.add_argument_group("replication", "Each of the two is a study here, or an export.")
        both.add_argument("--beside", metavar="OTHER", help="show NAME and OTHER, and whether they agree")
        both.add_argument("--out", type=Path, metavar="DIR", help="write their tables and figure there too")
        check = parser.add_argument_group("sensitivity check", "Apply a rule other than the frozen one.")
        check.add_argument("--hit", choices=["iou", "best-match"])
        check.add_argument("--iou", type=float, metavar="THRESHOLD")
        check.add_argument("--quorum", type=int)

    def handle(self, *, study: str, format: str, **options: Any) -> str:
        optional, rules = switched_on(options), {rule: options[rule] for rule in ("hit", "iou", "quorum")}
        if options["beside"] is not None:
            if given := [*optional, *(rule for rule, value in rules.items() if value is not None)]:
                raise InputError(f"--{given[0]} does not go with --beside, which keeps to the frozen rules.")
            return _beside(study, options["beside"], format, options["out"], everything=options["all"])
        if options["out"]:
            raise InputError("--out goes with --beside. For one study's tables and figures, use `export`.")
        report = reporter_of(find(study, Reported)).current_report(optional, **rules)
        if format == "json":
            return json.dumps(report.summary, indent=2, allow_nan=False)
        main = report.shown_tables[0]
        notes = [wrapped(f"Note: {note}") for note in report.summary["notes"] if note not in main.notes]
        if options["all"] or optional:
            return "\n\n".join([report.to_text(), *notes])
        return "\n".join([report.to_brief_text(), *notes, "Add --all for the other tables."])


def _beside(first: str, second: str, format: str, out: Path | None, *, everything: bool) -> str:
    report = beside.compared(beside.side_named(first), beside.side_named(second))
    if out:
        beside.write(report, out)
    if format == "json":
        return json.dumps(report.summary, indent=2, allow_nan=False)
    text = report.to_text() if everything else report.to_brief_text()
    return f"{text}\n\nWrote the tables and the figure to {out}." if out else text
