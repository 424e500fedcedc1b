from argparse import ArgumentParser
from typing import Any

from evalsite.cli import commands
from evalsite.console.accounts.roles import ROLES
from evalsite.console.accounts.signin import signin_link


class Command(commands.Command):
    help = "Print a link that signs someone in. It works once, within three days."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", nargs="?", default="researcher", help="made if it does not exist")
        parser.add_argument(
            "--role", choices=ROLES, help="an analyst only reads; default for a new user: researcher"
        )

    def handle(self, *, username: str, role: str | None, **_: Any) -> str:
        return signin_link(username, role)
