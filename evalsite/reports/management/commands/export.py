from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from evalsite.reports.export import export_study
from evalsite.studies.lifecycle import find_study


class Command(BaseCommand):
    help = "Write a study's data to a folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study")
        parser.add_argument("--out", type=Path, required=True, metavar="DIR")

    def handle(self, *, study: str, out: Path, **_: Any) -> str:
        return "\n".join(map(str, export_study(find_study(study), out)))
