"""What the commands with several actions share."""

import json
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from typing import Any

from django.core.management import BaseCommand
from tabulate import tabulate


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


def listing(rows: Sequence[Mapping[str, Any]], format: str, empty: str) -> str:
    if format == "json":
        return json.dumps(rows, indent=2, default=str)
    return tabulate(rows, headers="keys", disable_numparse=True) if rows else empty
