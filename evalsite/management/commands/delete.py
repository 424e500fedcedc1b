from argparse import ArgumentParser
from typing import Any

from evalsite.cli import commands
from evalsite.inventory.arguments import add_sorts, find_items
from evalsite.storage.database import writing


class Command(commands.Command):
    help = (
        "Delete a dataset, a system, a model or a study, with its files. It says what goes, and asks first."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        for each in add_sorts(parser, "NAME"):
            each.add_argument("--yes", action="store_true", help="do not ask")

    def handle(self, *, sort: str, name: str, yes: bool, dataset: str = "", **_: Any) -> str:
        deletions = {each: each.require_deletable() for each in find_items(sort, name, dataset)}
        notes = list(dict.fromkeys(note for each in deletions.values() for note in each.notes))
        lines = [f"This deletes {each.with_what_goes(deletion)}." for each, deletion in deletions.items()]
        commands.confirm("\n".join([*lines, *notes, "It cannot be undone."]), yes)
        with writing():
            done = [each.delete("" if yes else each.seal(deletion)) for each, deletion in deletions.items()]
        return "\n".join(done + notes * yes)
