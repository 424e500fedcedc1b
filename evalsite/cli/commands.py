"""What the commands share."""

import argparse
import json
import sys
from argparse import Action, ArgumentError, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Mapping, Sequence
from typing import Any

from django.core.management import BaseCommand, CommandParser
from tabulate import tabulate

from evalsite.errors import InputError


class Command(BaseCommand):
    """The base of every command. A repeated option adds to its list, or is refused if it takes one value."""

    # Django's checks load every page, which is a quarter of a short command's time.
    requires_system_checks: Any = []

    def create_parser(self, prog_name: str, subcommand: str, **keys: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **keys)
        _guard_repeats(parser)
        return parser


class _Repeatable(Action):
    """Put before one of argparse's actions, which would keep only the last value."""

    seen_in: Namespace | None = None

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, values: Any, flag: str | None = None
    ) -> None:
        before, is_repeat = getattr(namespace, self.dest, None), self.seen_in is namespace
        super().__call__(parser, namespace, values, flag)
        self.seen_in, now = namespace, getattr(namespace, self.dest)
        if is_repeat and self.nargs in ("+", "*"):
            setattr(namespace, self.dest, list(dict.fromkeys([*(before or []), *now])))
        elif is_repeat and now != before:
            raise ArgumentError(self, f"given twice, as {before} and as {now}. Give it once in each command.")


def _guard_repeats(parser: ArgumentParser) -> None:
    # argparse has no public way to reach its actions.
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for inner in action.choices.values():
                _guard_repeats(inner)
        elif type(action) in (argparse._StoreAction, BooleanOptionalAction):
            action.__class__ = type(type(action).__name__, (_Repeatable, type(action)), {})


class ActionCommand(Command):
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
