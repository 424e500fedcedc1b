from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from evalsite.console.signin import signin_link


class Command(BaseCommand):
    help = "Print a link that signs a researcher in. It works once, within three days."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", nargs="?", default="researcher", help="made if it does not exist")

    def handle(self, *, username: str, **_: Any) -> str:
        return signin_link(username)
