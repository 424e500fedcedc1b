from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.messages import dataset_summary, dataset_warnings


class Command(BaseCommand):
    help = "Import RefCOCO, RefCOCO+, RefCOCOg or another dataset in the UNC layout, or COCO objects alone."
    # The checks load every page of the site, which takes longer than most imports.
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="what to call the dataset")
        parser.add_argument(
            "path",
            metavar="PATH",
            type=Path,
            help="the folder that holds instances.json, or a COCO .json file",
        )
        parser.add_argument(
            "--images", metavar="DIR", type=Path, help="the pictures (default: the usual places beside PATH)"
        )
        parser.add_argument("--scheme", help="which refs(SCHEME).p to read (default: unc, else umd)")

    def handle(
        self, *, name: str, path: Path, images: Path | None, scheme: str | None, verbosity: int, **_: Any
    ) -> None:
        # Django would paint progress red, as if it were an error.
        self.stderr.style_func = None
        result = import_dataset(name, path, images, scheme, progress=self.stderr.write)
        self.stdout.write(dataset_summary(result))
        for warning in dataset_warnings(result, everything=verbosity > 1):
            self.stderr.write(f"Warning: {warning}", self.style.WARNING)
