import json
from argparse import ArgumentParser
from typing import Any

from evalsite.cli import commands
from evalsite.inventory.listing import LISTS


class Command(commands.Command):
    help = "List the datasets, systems, models and studies. Studies include games and imported judgments."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("sort", nargs="?", choices=list(LISTS), help="list only these")
        parser.add_argument("--format", choices=["text", "json"], default="text")

    def handle(self, *, sort: str | None, format: str, **_: Any) -> str:
        found = {name: rows() for name, rows in LISTS.items() if sort in (None, name)}
        if format == "json":
            return json.dumps({name: found.get(name, []) for name in LISTS}, indent=2)
        return "\n\n".join(
            f"{name.capitalize()}\n{commands.listing(rows, format, 'None yet.')}"
            for name, rows in found.items()
        )
