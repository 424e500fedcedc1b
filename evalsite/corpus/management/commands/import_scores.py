from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evalsite.cli import commands
from evalsite.corpus.lookup import find_dataset
from evalsite.corpus.readers.scores import EMPTY_BOXES, ScoreOptions
from evalsite.corpus.records import LAYOUTS
from evalsite.corpus.score_imports import read_import, store_import


class Command(commands.Command):
    help = "Import an outside score, or a predicted box, for each of a system's expressions."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("dataset", metavar="DATASET")
        parser.add_argument("system", metavar="SYSTEM", help="a system, or human")
        parser.add_argument(
            "file", metavar="FILE", type=Path, help="a table with ids, and a number or a box in each row"
        )
        parser.add_argument("--name", help="what to call the score (default: its column's header)")
        parser.add_argument("--score-column", metavar="NAME", help="if several columns hold numbers")
        parser.add_argument(
            "--boxes", choices=LAYOUTS, metavar="FORM", help=f"how boxes are written: {', '.join(LAYOUTS)}"
        )
        parser.add_argument("--empty", choices=EMPTY_BOXES, help="what a row without a box counts as")
        parser.add_argument("--id-column", metavar="NAME", help="if it is not ref_id, ann_id or id")
        parser.add_argument("--text-column", metavar="NAME", help="if it is not sent, text or the like")
        parser.add_argument("--ids", choices=["ref", "ann"], help="what the ids are, if both fit")
        parser.add_argument("--encoding", metavar="NAME", help="such as cp1252, if FILE is not UTF-8")
        parser.add_argument("--confirm", action="store_true", help="ids or boxes that look wrong are right")
        parser.add_argument(
            "--replace", action="store_true", help="replace this score in each split that FILE touches"
        )

    def handle(self, *, dataset: str, system: str, file: Path, replace: bool, **options: Any) -> str:
        how = ScoreOptions(*(options[key] for key in ScoreOptions._fields))
        return store_import(read_import(find_dataset(dataset), system, Path(file), how), replace)
