from argparse import ArgumentParser
from dataclasses import fields
from pathlib import Path
from typing import Any

from evalsite.cli import commands
from evalsite.judgments.records import CONVENTIONS, Options
from evalsite.judgments.store import import_judgments


class Command(commands.Command):
    help = "Import judgments from elsewhere: MTurk batch results, or a table with a row for each judgment."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="what `report` and `export` will call them")
        parser.add_argument("file", metavar="FILE", type=Path, help="CSV, TSV, XLSX, JSON or JSON Lines")
        parser.add_argument("--encoding", help="of a text file that is not UTF-8, such as cp1252")
        parser.add_argument("--replace", action="store_true", help="overwrite an earlier import of this name")
        add = parser.add_argument_group(
            "columns", "Of numbered columns, such as fluency1 and fluency2, leave off the number."
        ).add_argument
        add("--item", metavar="COLUMN", help="what systems are compared on; in a batch, HITId if not given")
        add("--system", metavar="COLUMN", help="whose output was judged; for a choice, both columns' stem")
        add("--one-system", action="store_true", help="pool all rows, though a column tells systems apart")
        add("--worker", metavar="COLUMN", help="who judged, unless it has a usual name such as worker")
        add("--split", metavar="COLUMN", help="groups to report apart")
        add("--text", metavar="COLUMN", help="the output, for its length; for a choice, both columns' stem")
        add(
            "--rating",
            dest="ratings",
            action="append",
            metavar="COLUMN",
            help="numbers, labels, or yes and no; repeatable. Or which of a row's two systems was chosen",
        )
        add = parser.add_argument_group("meaning").add_argument
        add(
            "--label",
            dest="labels",
            action="append",
            metavar="LABEL=NUMBER",
            help="as in Agree=4; repeatable. In a choice, 1 and 2 are the sides, and 0 a tie",
        )
        add("--chosen-by", choices=["side", "name"], help="what a choice's A or B is, if it could be either")
        add("--better", action="append", metavar="[RATING=]low", help="if low ratings are the good ones")
        add(
            "--scale",
            dest="scales",
            action="append",
            metavar="[RATING=]1-7",
            help="default: the ratings' range",
        )
        add(
            "--system-before",
            metavar="TEXT",
            help="cut system names at the last TEXT: with _, beam_3 is beam",
        )
        add = parser.add_argument_group("boxes").add_argument
        add("--true-boxes", metavar="COLUMN", help="in a batch: true boxes, written as the answers are")
        add("--box", nargs=4, metavar="COLUMN", help="in a table: the four columns of a drawn box")
        add("--boxes", choices=CONVENTIONS, help="what those four mean")
        add(
            "--true-boxes-file",
            type=Path,
            metavar="FILE",
            help="true boxes, with the same item and box columns",
        )

    def handle(self, *, name: str, file: Path, replace: bool, **given: Any) -> str:
        from evalsite.judgments.messages import record_of, summary

        options = Options(**{each.name: given[each.name] for each in fields(Options) if given.get(each.name)})
        stored, changed, columns = import_judgments(name, file, options, replace=replace)
        for warning in record_of(stored).doubts():
            self.stderr.write(f"Warning: {warning}", self.style.WARNING)
        notes = (f"Note: {note}" for note in record_of(stored).notes())
        return "\n".join([summary(stored, changed, columns), *notes])
