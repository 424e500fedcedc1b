from argparse import ArgumentParser
from typing import Any

from evalsite.cli import commands
from evalsite.crowd.subjects import find

FORMATS = {"markdown": "md", "latex": "tex"}


class Command(commands.Command):
    help = "Print a draft methods paragraph and a datasheet for a study or a game."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="NAME", help="a study or a game")
        parser.add_argument("--format", choices=list(FORMATS), default="markdown")

    def handle(self, *, study: str, format: str, **_: Any) -> str:
        from analysis.writeup import formats
        from evalsite.console.results.facts import write_up_of

        return formats.FORMATS[FORMATS[format]](write_up_of(find(study)))
