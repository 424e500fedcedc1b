from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evalsite import terminal
from evalsite.backups.disk import ending_tidily
from evalsite.backups.restoring import homes_with_withdrawals, restore


class Command(terminal.Command):
    help = "Restore a backup into an empty REFSTUDY_HOME and database, which may be SQLite or PostgreSQL."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="PATH", type=Path, help="a file that `backup` wrote")

    def handle(self, *, path: Path, **_: Any) -> str:
        with ending_tidily():
            manifest = restore(path)
        return (
            f"Restored {manifest.summary}, as of {manifest.taken_at:%Y-%m-%d %H:%M:%S} UTC.\n"
            f"{_on_withdrawals(homes_with_withdrawals(manifest))}\n"
            "Workers can go on. Paying and publishing are on hold until `refstudy recruit reconcile`."
        )


def _on_withdrawals(homes: list[Path]) -> str:
    if homes:
        return f"Later withdrawals are applied again, as recorded in {' and '.join(map(str, homes))}."
    return "If anybody has withdrawn since, copy the old home's folder `withdrawals` into this one now."
