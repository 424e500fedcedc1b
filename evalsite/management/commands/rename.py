from argparse import ArgumentParser
from typing import Any

from evalsite.cli import commands
from evalsite.errors import InputError
from evalsite.inventory.arguments import add_sorts, find_items
from evalsite.storage.database import writing


class Command(commands.Command):
    help = "Rename a dataset, a system, a model or a study. Whatever uses it follows, and no result changes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        for each in add_sorts(parser, "OLD", but="experiment"):
            each.add_argument("new", metavar="NEW", help="its new name")

    def handle(self, *, sort: str, name: str, new: str, dataset: str = "", **_: Any) -> str:
        items = find_items(sort, name, dataset)
        if not all(f"{each.name} ".startswith(f"{name} ") for each in items):
            raise InputError(f"{name!r} is a pattern, which gives no new names. Name one system or a sweep.")
        # A sweep's systems keep the decoders that their names end in.
        with writing():
            return "\n".join(each.rename(new + each.name.removeprefix(name)) for each in items)
