"""What the commands with several actions share."""

import json
import sys
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from typing import Any

from django.core.management import BaseCommand
from tabulate import tabulate

from evalsite.errors import InputError


class ActionCommand(BaseCommand):
    """Each action is a method, and what it returns is printed."""

    actions: Mapping[str, str]
    """Their names and help."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        group = parser.add_subparsers(dest="action", required=True)
        self.add_options(
            {n: group.add_parser(n, help=text, description=text) for n, text in self.actions.items()}
        )

    def add_options(self, actions: Mapping[str, ArgumentParser]) -> None:
        raise NotImplementedError

    def handle(self, *, action: str, **options: Any) -> str:
        output: str = getattr(self, action.replace("-", "_"))(**options)
        return output


def confirm(question: str, given: bool) -> None:
    if given:
        return
    print(f"{question} Type yes to go on: ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() != "yes":
        raise InputError("Not confirmed, so nothing was done. In a script, add --yes.")


def listing(rows: Sequence[Mapping[str, Any]], format: str, empty: str) -> str:
    if format == "json":
        return json.dumps(rows, indent=2, default=str)
    return tabulate(rows, headers="keys", disable_numparse=True) if rows else empty
