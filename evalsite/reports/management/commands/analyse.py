import json
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from evalsite.cli import commands
from evalsite.corpus import system_names


class Command(commands.Command):
    help = "Show which attributes and words people use to refer, and systems beside them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("dataset", metavar="DATASET", help="or a game, for its verified expressions")
        parser.add_argument("systems", metavar="SYSTEM", nargs="*", help=system_names.HELP)
        parser.add_argument("--split", metavar="S", help="default: all of them")
        parser.add_argument(
            "--words", type=Path, metavar="FILE", help="your word lists; start from words_used.toml of --out"
        )
        parser.add_argument("--format", choices=["text", "json"], default="text")
        parser.add_argument(
            "--out", type=Path, metavar="DIR", help="also write tables, figures, all tags and the word lists"
        )

    def handle(self, *, dataset: str, systems: list[str], split: str | None, **options: Any) -> str:
        from evalsite.reports.named_analysis import analyse_named

        say = partial(self.stderr.write, style_func=str)
        analysis = analyse_named(dataset, systems, split, options["words"], options["out"], say)
        for line in analysis.summary["warnings"] + analysis.summary["notes"]:
            say(line)
        if options["format"] == "text":
            return analysis.to_text()
        return json.dumps(analysis.summary, indent=2, allow_nan=False)
