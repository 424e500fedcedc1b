import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.scores.registry import optional_metrics
from evalsite.cli import commands
from evalsite.corpus import system_names
from evalsite.corpus.export_folder import writing_to
from evalsite.corpus.lookup import find_dataset
from evalsite.corpus.system_scores import score_systems
from evalsite.corpus.withdrawal import erased_from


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

    def handle(
        self, *, dataset: str, systems: list[str], split: str, out: Path | None, **options: Any
    ) -> str:
        systems = system_names.expand_systems(find_dataset(dataset), systems)
        self.stderr.write(f"Scoring {', '.join(systems)} on {split} ...", str)
        optional = tuple(each.name for each in optional_metrics() if not options[f"no_{each.name}"])
        report = score_systems(dataset, systems, split, optional)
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
