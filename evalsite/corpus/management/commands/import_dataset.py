from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evalsite.cli import commands
from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.messages import dataset_summary, dataset_warnings
from evalsite.corpus.readers.registry import FORMATS
from evalsite.corpus.records import BOX_CONVENTIONS, LAYOUTS, PLACEHOLDERS, UNROTATED, ReadOptions


class Command(commands.Command):
    help = "Import RefCOCO, its relatives or your own pictures, in any format of docs/researcher/formats.md."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="what to call the dataset")
        parser.add_argument(
            "path", metavar="PATH", type=Path, help="the dataset's file, folder or zip, or hf://OWNER/REPO"
        )
        parser.add_argument(
            "--images", metavar="DIR", type=Path, help="the pictures (default: the usual places beside PATH)"
        )
        parser.add_argument("--scheme", help="which refs(SCHEME).p to read (default: unc, else umd)")
        parser.add_argument(
            "--boxes",
            choices=BOX_CONVENTIONS,
            metavar="CONVENTION",
            help="what a box's four numbers are, where the file does not say: "
            f"{', '.join(LAYOUTS)}; each may end in {UNROTATED}",
        )
        parser.add_argument(
            "--split",
            metavar="NAME",
            help="the split of rows that name none; for parquet or RefCLEF, the split wanted",
        )
        parser.add_argument("--part", metavar="NAME", help="which dataset, where PATH holds several")
        parser.add_argument("--format", choices=list(FORMATS), help="default: chosen from the content")
        parser.add_argument("--text-column", metavar="NAME", help="the table's column of expressions")
        parser.add_argument(
            "--encoding", metavar="NAME", help="the table's, such as cp1252 (default: Unicode)"
        )
        parser.add_argument("--placeholders", choices=PLACEHOLDERS, help="what a cell such as NA or null is")
        parser.add_argument("--replace", action="store_true", help="replace a dataset NAME that nothing uses")

    def handle(self, *, name: str, path: Path, images: Path | None, verbosity: int, **options: Any) -> None:
        # Django would paint progress red, as if it were an error.
        self.stderr.style_func = None
        reading = {key: options[key] for key in ReadOptions._fields}
        result = import_dataset(name, path, images, self.stderr.write, replace=options["replace"], **reading)
        self.stdout.write(dataset_summary(result))
        for warning in dataset_warnings(result, everything=verbosity > 1):
            self.stderr.write(f"Warning: {warning}", self.style.WARNING)
