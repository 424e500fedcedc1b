import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.scores.registry import optional_metrics
from evalsite.cli import commands
from evalsite.corpus import system_names
from evalsite.corpus.export_folder import writing_to
from evalsite.corpus.lookup import find_dataset
from evalsite.corpus.withdrawal import erased_from
from evalsite.jobs.requested import Listening, score_named
from evalsite.jobs.submit_listening import add_listener_options


class Command(commands.Command):
    help = "Score systems against a dataset's references, and compare them on their common targets."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("dataset", metavar="DATASET")
        parser.add_argument("systems", metavar="SYSTEM", nargs="+", help=system_names.HELP)
        parser.add_argument("--split", required=True, metavar="S")
        parser.add_argument("--format", choices=["text", "json"], default="text")
        for metric in optional_metrics():
            skips = f"skip {metric.label}, which is slow to start"
            parser.add_argument(f"--no-{metric.name}", action="store_true", help=skips)
        parser.add_argument(
            "--out", type=Path, metavar="DIR", help="also write tables, figures and each target's scores"
        )
        add_listener_options(parser)

    def handle(
        self, *, dataset: str, systems: list[str], split: str, out: Path | None, **options: Any
    ) -> str:
        optional = tuple(each.name for each in optional_metrics() if not options[f"no_{each.name}"])
        how = Listening._make(options[key] for key in Listening._fields)
        report = score_named(
            dataset, systems, split, optional, how, lambda line: self.stderr.write(line, str)
        )
        if isinstance(report, str):
            return report
        if erased := erased_from(find_dataset(dataset)):
            self.stderr.write(erased, str)
        if out:
            from analysis.scores.report_files import write_scores

            with writing_to(out):
                paths = write_scores(report, Path(out))
            self.stderr.write(f"Wrote {len(paths)} files to {out}.", str)
        if options["format"] == "text":
            return report.to_text()
        for line in report.summary["warnings"] + report.summary["notes"]:
            self.stderr.write(line, str)
        return json.dumps(report.summary, indent=2, allow_nan=False)
