"""What the commands with several actions share."""

import json
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from typing import Any

from tabulate import tabulate


def add_actions(parser: ArgumentParser, actions: Mapping[str, str]) -> dict[str, ArgumentParser]:
    group = parser.add_subparsers(dest="action", required=True)
    return {name: group.add_parser(name, help=text, description=text) for name, text in actions.items()}


def listing(rows: Sequence[Mapping[str, Any]], format: str, empty: str) -> str:
    if format == "json":
        return json.dumps(rows, indent=2, default=str)
    return tabulate(rows, headers="keys", disable_numparse=True) if rows else empty
