import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.messages import Option
from analysis.scores.registry import optional_metrics
from evalsite.cli import commands
from evalsite.corpus import system_names
from evalsite.corpus.export_folder import writing_to
from evalsite.corpus.lookup import find_dataset
from evalsite.corpus.system_scores import score_systems, texts_to_score
from evalsite.corpus.withdrawal import erased_from
from evalsite.errors import InputError
from evalsite.jobs.foreground import see_through
from evalsite.jobs.listeners.registry import find_listener
from evalsite.jobs.listeners.resolving import Resolver
from evalsite.jobs.submit import submit
from evalsite.jobs.submit_listening import add_listener_options, forecast_in_words, listening_job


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
        systems = system_names.expand_systems(found := find_dataset(dataset), systems)
        scorer = None
        if options["listener"]:
            listener = find_listener(found, options["listener"], options["endpoint"])
            resolver = Resolver(listener, found, texts_to_score(found, systems, split))
            if unfinished := self._listen(resolver, {"names": systems, "split": split}, options):
                return unfinished
            scorer = found.scorers.get(key=resolver.key)
        elif given := [name for name in ("endpoint", "queue", "dry_run") if options[name]]:
            raise InputError(Option(given[0]), " goes with ", Option("listener"), ".")
        self.stderr.write(f"Scoring {', '.join(systems)} on {split} ...", str)
        optional = tuple(each.name for each in optional_metrics() if not options[f"no_{each.name}"])
        report = score_systems(dataset, systems, split, optional, listener=scorer)
        if erased := erased_from(found):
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

    def _listen(self, resolver: Resolver, asked: dict[str, Any], options: dict[str, Any]) -> str:
        """Have the listener resolve what it has not yet, or else say why there is no report now."""
        if resolver.can_score and not resolver.pending and not options["dry_run"]:
            return ""
        title = f"Score {', '.join(asked['names'])} on {resolver.dataset} {asked['split']}"
        job = listening_job(resolver, title, asked, options["device"], options["queue"])
        if options["dry_run"]:
            return f"{forecast_in_words(resolver)} Nothing was started."
        if options["queue"]:
            return f"{forecast_in_words(resolver)} {see_through(submit(job), True)} Then score again."
        self.stderr.write(see_through(submit(job), False), str)
        return ""
