import json
import os
from argparse import ArgumentParser
from io import StringIO
from pathlib import Path
from typing import Any

from django.core.management import call_command

from analysis.scores.registry import optional_metrics, switched_on
from analysis.studies import build_report
from analysis.studies.model_agreement import KEY
from analysis.studies.report import Report
from analysis.studies.subgroups.sources import of_study
from analysis.tables import wrapped
from evalsite.cli import commands
from evalsite.crowd.models import Reported
from evalsite.crowd.subjects import find, models_of
from evalsite.errors import InputError
from evalsite.reports import beside
from evalsite.reports.kinds import reporter_of
from evalsite.reports.subgroups import broken_down, by_column


class Command(commands.Command):
    help = "Print the ranking and the main table of a study, a game or imported judgments."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="NAME", help="a study, a game or imported judgments")
        parser.add_argument("--format", choices=["text", "json"], default="text")
        parser.add_argument("--all", action="store_true", help="every table, and each comparison in words")
        text = "break the main measure down by one of the dataset's columns, or by one such as category"
        parser.add_argument("--by", metavar="COLUMN", help=f"{text}; NAME may then be a study's export")
        for each in optional_metrics():
            text = f"--all, with {each.label} too; starts {each.needs}"
            parser.add_argument(f"--{each.name}", action="store_true", help=text)
        text = (
            "have this model listener resolve a study's texts first, and show how it agreed with the workers"
        )
        parser.add_argument("--listener", metavar="NAME", help=text)
        parser.add_argument("--endpoint", metavar="URL", help="the chat server of --listener openai:MODEL")
        both = parser.add_argument_group("replication", "Each of the two is a study here, or an export.")
        both.add_argument("--beside", metavar="OTHER", help="show NAME and OTHER, and whether they agree")
        both.add_argument("--out", type=Path, metavar="DIR", help="write their tables and figure there too")
        check = parser.add_argument_group("sensitivity check", "Apply a rule other than the frozen one.")
        check.add_argument("--hit", choices=["iou", "best-match"])
        check.add_argument("--iou", type=float, metavar="THRESHOLD")
        check.add_argument("--quorum", type=int)

    def handle(self, *, study: str, format: str, **options: Any) -> str:
        optional, rules = switched_on(options), {rule: options[rule] for rule in ("hit", "iou", "quorum")}
        if options["endpoint"] and not options["listener"]:
            raise InputError("--endpoint goes with --listener.")
        if options["listener"]:
            if options["beside"] is not None or options["out"]:
                raise InputError("--listener does not go with --beside or --out.")
            how = {key: options[key] for key in ("listener", "endpoint")}
            call_command("score_study", study, **how, stdout=StringIO())
        if options["beside"] is not None:
            if options["by"] is not None:
                raise InputError("--by does not go with --beside. Break each study down by itself.")
            if given := [*optional, *(rule for rule, value in rules.items() if value is not None)]:
                raise InputError(f"--{given[0]} does not go with --beside, which keeps to the frozen rules.")
            return _beside(study, options["beside"], format, options["out"], everything=options["all"])
        if options["out"]:
            raise InputError("--out goes with --beside. For one study's tables and figures, use `export`.")
        if options["by"] is not None:
            report, breakdown = _by(study, options["by"], optional, rules)
            if format == "json":
                return json.dumps(
                    report.summary | {"subgroups": breakdown.summary}, indent=2, allow_nan=False
                )
            if options["all"] or optional:
                return f"{report.to_text()}\n\n\n{breakdown.to_text()}"
            return "\n\n\n".join([breakdown.to_text(), *_agreement(report, options["listener"])])
        report = reporter_of(find(study, Reported)).current_report(optional, **rules)
        if format == "json":
            return json.dumps(report.summary, indent=2, allow_nan=False)
        main = report.shown_tables[0]
        notes = [wrapped(f"Note: {note}") for note in report.summary["notes"] if note not in main.notes]
        if options["all"] or optional:
            return "\n\n".join([report.to_text(), *notes])
        notes += [f"\n{table}\n" for table in _agreement(report, options["listener"])]
        return "\n".join([report.to_brief_text(), *notes, "Add --all for the other tables."])


def _agreement(report: Report, listener: str | None) -> list[str]:
    """Give the tables that set a listener beside the workers and CIDEr, if one was asked for."""
    return [
        report.tables[name].to_text() for name in ("correlations", KEY) if listener and name in report.tables
    ]


def _by(name: str, column: str, optional: tuple[str, ...], rules: dict[str, Any]) -> tuple[Report, Report]:
    """Give the report of what has this name, or else of the export at this path, and its breakdown."""
    if os.path.lexists(name) and not any(
        each.objects.filter(name=name).exists() for each in models_of(Reported)
    ):
        try:
            record = beside.exported(Path(name)).record.under(**rules)
        except ValueError as error:
            raise InputError(str(error)) from error
        return (report := build_report(record, **rules)), by_column(report, of_study(record), column)
    reporter = reporter_of(find(name, Reported))
    if not reporter.takes_metrics and (optional or any(each is not None for each in rules.values())):
        # This refuses the options that are only for studies.
        reporter.current_report(optional, **rules)
    report = reporter.report(data := reporter.read(optional), rules)
    return report, broken_down(reporter.subject, data, report, column)


def _beside(first: str, second: str, format: str, out: Path | None, *, everything: bool) -> str:
    report = beside.compared(beside.side_named(first), beside.side_named(second))
    if out:
        beside.write(report, out)
    if format == "json":
        return json.dumps(report.summary, indent=2, allow_nan=False)
    text = report.to_text() if everything else report.to_brief_text()
    return f"{text}\n\nWrote the tables and the figure to {out}." if out else text
