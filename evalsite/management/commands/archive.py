from argparse import ArgumentParser
from typing import Any

from evalsite.cli import commands
from evalsite.crowd.models import Reported
from evalsite.crowd.subjects import find
from evalsite.inventory.subjects import item_of


class Command(commands.Command):
    help = "Take a study, a game or imported judgments off the console's list. All that it has is kept."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("sort", choices=["study"], help="also for a game or imported judgments")
        parser.add_argument("name", metavar="NAME")
        parser.add_argument("--undo", action="store_true", help="put it back on the list")

    def handle(self, *, name: str, undo: bool, **_: Any) -> str:
        return item_of(find(name, Reported)).archive(not undo)
