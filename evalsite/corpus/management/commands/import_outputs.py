from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evalsite.cli import commands
from evalsite.corpus.messages import outputs_summary, outputs_warnings
from evalsite.corpus.outputs import import_outputs
from evalsite.corpus.readers.predictions import OutputOptions


class Command(commands.Command):
    help = "Import a system's expressions for a dataset's targets."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("dataset", metavar="DATASET")
        parser.add_argument("system", metavar="SYSTEM", help="what to call the system")
        parser.add_argument(
            "files",
            metavar="FILE",
            type=Path,
            nargs="+",
            help="JSON, CSV, TSV, XLSX or JSON Lines with ids and text; several are joined in order",
        )
        parser.add_argument("--id-column", metavar="NAME", help="if it is not ref_id, ann_id or id")
        parser.add_argument("--text-column", metavar="NAME", help="if it is not sent, text or the like")
        parser.add_argument(
            "--ids", choices=["ref", "ann"], help="what the ids are, if the file does not say and both fit"
        )
        parser.add_argument(
            "--replace", action="store_true", help="overwrite the system's text for the targets in FILE"
        )
        parser.add_argument(
            "--decoder", metavar="SPEC", help="how the text was decoded, such as nucleus:q=0.3, for figures"
        )

    def handle(self, *, dataset: str, system: str, files: list[Path], **options: Any) -> None:
        how = {key: options[key] for key in ("replace", "decoder", *OutputOptions._fields)}
        result = import_outputs(dataset, system, *files, **how)
        self.stdout.write(outputs_summary(result, dataset, system))
        for warning in outputs_warnings(result, dataset):
            self.stderr.write(f"Warning: {warning}", self.style.WARNING)
