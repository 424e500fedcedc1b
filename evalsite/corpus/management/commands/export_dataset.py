from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evalsite.cli import commands
from evalsite.corpus.lookup import find_dataset
from evalsite.corpus.withdrawal import erased_from


class Command(commands.Command):
    help = "Write a dataset and its pictures in the UNC layout."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("dataset", metavar="DATASET")
        parser.add_argument(
            "--out", type=Path, required=True, metavar="DIR", help="gets a folder DATASET, and one of images"
        )

    def handle(self, *, dataset: str, out: Path, **_: Any) -> str:
        from evalsite.corpus.export import export_dataset

        self.stderr.style_func = None
        self.stderr.write(f"Reading {dataset}")
        folder, records, pictures = export_dataset(dataset, out)
        if erased := erased_from(find_dataset(dataset)):
            self.stderr.write(erased)
        references = sum(len(target.references) for target in records.targets)
        return (
            f"Exported {dataset} to {folder}. Objects: {len(records.objects):,}. "
            f"Targets: {len(records.targets):,}. References: {references:,}.\n"
            f"Pictures in {out / 'images'}: {pictures:,} of {len(records.pictures):,}."
        )
