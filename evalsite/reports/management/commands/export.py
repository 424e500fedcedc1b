import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evalsite.cli import commands
from evalsite.game.models import Game
from evalsite.judgments.models import Import
from evalsite.reports.collect import collect
from evalsite.reports.collect_game import played_in
from evalsite.reports.export import export_game, export_import, export_study
from evalsite.reports.results import find_reported, imported_record


class Command(commands.Command):
    help = "Write a study's judgments or a game's rounds, with design, tables and figures to a folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="NAME", help="a study, a game or imported judgments")
        parser.add_argument("--out", type=Path, required=True, metavar="DIR")
        parser.add_argument("--no-meteor", dest="meteor", action="store_false", help="do not start Java")

    def handle(self, *, study: str, out: Path, meteor: bool, **_: Any) -> str:
        found = find_reported(study)
        if isinstance(found, Game):
            print("Making tables, figures and the dataset ...", file=sys.stderr)
            export_game(found, out, played_in(found))
        elif isinstance(found, Import):
            print("Making tables and figures ...", file=sys.stderr)
            export_import(imported_record(found), out)
        else:
            print("Scoring, and making tables and figures ...", file=sys.stderr)
            export_study(found, out, collect(found, optional=("meteor",) * meteor))
        return f"Exported {study!r} to {out}. Its README.md lists the files."
