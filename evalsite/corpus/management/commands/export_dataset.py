from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evalsite.cli import commands
from evalsite.corpus.export import stored_records
from evalsite.corpus.export_folder import publish
from evalsite.corpus.lookup import find_dataset
from evalsite.corpus.store import stored_files
from evalsite.corpus.withdrawal import erased_from
from evalsite.corpus.writers.unc import safe_name, unc_contents


class Command(commands.Command):
    help = "Write a dataset and its pictures in the UNC layout."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("dataset", metavar="DATASET")
        parser.add_argument(
            "--out", type=Path, required=True, metavar="DIR", help="gets a folder DATASET, and one of images"
        )

    def handle(self, *, dataset: str, out: Path, **_: Any) -> str:
        self.stderr.style_func = None
        self.stderr.write(f"Reading {dataset}")
        found, name = find_dataset(dataset), safe_name(dataset)
        records, files = stored_records(found), stored_files(found)
        publish(unc_contents(records, files, name), out, "dataset")
        if erased := erased_from(found):
            self.stderr.write(erased)
        references = sum(len(target.references) for target in records.targets)
        return (
            f"Exported {dataset} to {out / name}. Objects: {len(records.objects):,}. "
            f"Targets: {len(records.targets):,}. References: {references:,}.\n"
            f"Pictures in {out / 'images'}: {len(files):,} of {len(records.pictures):,}."
        )
