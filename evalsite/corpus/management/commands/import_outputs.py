from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from evalsite.corpus.messages import outputs_summary, outputs_warnings
from evalsite.corpus.outputs import import_outputs


class Command(BaseCommand):
    help = "Import a system's expressions for a dataset's targets."
    # The checks load every page of the site, which takes longer than most imports.
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("dataset", metavar="DATASET")
        parser.add_argument("system", metavar="SYSTEM", help="what to call the system")
        parser.add_argument("file", metavar="FILE", type=Path, help='{"predictions": [{"ref_id", "sent"}]}')
        parser.add_argument(
            "--replace", action="store_true", help="overwrite the system's text for the targets in FILE"
        )
        parser.add_argument(
            "--decoder", metavar="SPEC", help="how the text was decoded, such as nucleus:q=0.3, for figures"
        )

    def handle(self, *, dataset: str, system: str, file: Path, replace: bool, **options: Any) -> None:
        result = import_outputs(dataset, system, file, replace, options["decoder"])
        self.stdout.write(outputs_summary(result, dataset, system))
        for warning in outputs_warnings(result, dataset):
            self.stderr.write(f"Warning: {warning}", self.style.WARNING)
