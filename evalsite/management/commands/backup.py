import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evalsite.backups.create import back_up
from evalsite.backups.disk import ending_tidily
from evalsite.cli import commands
from evalsite.errors import InputError


class Command(commands.Command):
    help = "Write the database, secret key, pictures and models to one file. The site can go on running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="PATH", help="a new file, or a folder to make one in")

    def handle(self, *, path: str, **_: Any) -> str:
        # As a Path it has lost its slash, and would name a file where a disk is not mounted.
        if path.endswith(("/", os.sep)) and not Path(path).is_dir():
            raise InputError(f"There is no folder {path} to write the backup in.")
        with ending_tidily():
            taken = back_up(Path(path))
        for warning in taken.warnings:
            self.stderr.write(f"Warning: {warning}", self.style.WARNING)
        return (
            f"Backed up {taken.manifest.summary} in {taken.path.stat().st_size / 1e6:,.1f} MB:\n{taken.path}"
        )
