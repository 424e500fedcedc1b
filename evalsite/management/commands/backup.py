from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from evalsite.backups.disk import ending_tidily
from evalsite.backups.taking import back_up


class Command(BaseCommand):
    help = "Write the database, secret key, pictures and models to one file. The site can go on running."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="PATH", type=Path, help="a new file, or a folder to make one in")

    def handle(self, *, path: Path, **_: Any) -> str:
        with ending_tidily():
            taken = back_up(path)
        for warning in taken.warnings:
            self.stderr.write(f"Warning: {warning}", self.style.WARNING)
        return (
            f"Backed up {taken.manifest.summary} in {taken.path.stat().st_size / 1e6:,.1f} MB:\n{taken.path}"
        )
