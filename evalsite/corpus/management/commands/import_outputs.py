from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evalsite.cli import commands
from evalsite.corpus.messages import outputs_summary, outputs_warnings
from evalsite.corpus.outputs import import_outputs
from evalsite.corpus.readers.predictions import OutputOptions
from evalsite.corpus.records import PLACEHOLDERS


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
        parser.add_argument(
            "--id-column",
            metavar="NAME",
            help="if it is not ref_id, ann_id or id; doc.ref_id if it is nested",
        )
        parser.add_argument(
            "--text-column", metavar="NAME", help="if it is not sent, text or the like, or several could be"
        )
        parser.add_argument(
            "--system-column",
            metavar="NAME",
            help="make a system SYSTEM-VALUE of each of its values; none if the file is all one system",
        )
        parser.add_argument(
            "--ids",
            choices=["ref", "ann"],
            help="what the ids are, if both fit or they look like row numbers",
        )
        parser.add_argument(
            "--confirm",
            action="store_true",
            help="the outputs are for DATASET, though they look like another's",
        )
        parser.add_argument("--encoding", metavar="NAME", help="such as cp1252, if FILE is not UTF-8")
        parser.add_argument("--placeholders", choices=PLACEHOLDERS, help="what a text such as NA or None is")
        parser.add_argument(
            "--replace", action="store_true", help="replace the system's text in each split that FILE touches"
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
