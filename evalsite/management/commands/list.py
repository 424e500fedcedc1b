import json
from argparse import ArgumentParser
from typing import Any

from evalsite.cli import commands
from evalsite.inventory.listing import LISTS, experiments


class Command(commands.Command):
    help = "List the datasets, systems, models, studies and experiments. Studies include games and imports."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("sort", nargs="?", choices=[*LISTS, "experiments"], help="list only these")
        parser.add_argument("--format", choices=["text", "json"], default="text")

    def handle(self, *, sort: str | None, format: str, **_: Any) -> str:
        found = {name: rows() for name, rows in LISTS.items() if sort in (None, name)}
        if sort in (None, "experiments") and ((rows := experiments()) or sort):
            found["experiments"] = rows
        if format == "json":
            return json.dumps({name: [] for name in LISTS} | found, indent=2)
        return "\n\n".join(
            f"{name.capitalize()}\n{commands.listing(rows, format, 'None yet.')}"
            for name, rows in found.items()
        )
