from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evalsite.backups.disk import ending_tidily
from evalsite.backups.restore import restore
from evalsite.cli import commands


class Command(commands.Command):
    help = "Restore a backup into an empty REFSTUDY_HOME and database, which may be SQLite or PostgreSQL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="PATH", type=Path, help="a file that `backup` wrote")

    def handle(self, *, path: Path, **_: Any) -> str:
        with ending_tidily():
            manifest = restore(path)
        return (
            f"Restored {manifest.summary}, as of {manifest.taken_at:%Y-%m-%d %H:%M:%S} UTC.\n"
            f"Later withdrawals are applied again, as far as {manifest.home or 'this home'} knows of them. "
            "If the site ran elsewhere, copy its folder `withdrawals` into this home now.\n"
            "Workers can go on. Paying and publishing are on hold until `refstudy recruit reconcile`."
        )
