from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evalsite.cli import commands
from evalsite.corpus import system_names
from evalsite.corpus.export_folder import writing_to
from evalsite.corpus.lookup import find_dataset
from evalsite.reports.examples.choice import WIDTHS, Choice, choice_of
from evalsite.reports.examples.figure import make_examples


class Command(commands.Command):
    help = (
        "Write a figure of targets in their pictures, with what each system said of them. "
        "Without --targets or --gap, the targets are drawn at random."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("dataset", metavar="DATASET")
        text = f"`human` shows people's references; {system_names.HELP}"
        parser.add_argument("systems", metavar="SYSTEM", nargs="+", help=text)
        parser.add_argument("--out", type=Path, required=True, metavar="DIR")
        parser.add_argument("--targets", nargs="+", metavar="ID", help="these ref_ids, in this order")
        text = "those on which the first system leads the second by most, in this score or in --study"
        parser.add_argument("--gap", nargs="?", const="", metavar="SCORE", help=text)
        parser.add_argument("--score", help="show a metric such as cider, a listener's or an imported score")
        parser.add_argument("--study", metavar="NAME", help="show the results of this study or game")
        parser.add_argument("--split", nargs="+", metavar="S", help="choose from these; by default, from all")
        parser.add_argument(
            "--count", type=int, metavar="N", help=f"how many targets; {Choice.count} by default"
        )
        parser.add_argument("--seed", type=int, help=f"of the random draw; {Choice.seed} by default")
        parser.add_argument("--width", choices=WIDTHS, help=f"{Choice.width} by default")
        parser.add_argument("--title", help="a heading within the figure")
        parser.add_argument("--name", help=f"of the files; {Choice.name} by default")

    def handle(self, *, dataset: str, systems: list[str], out: Path, **options: Any) -> str:
        found, choice = find_dataset(dataset), choice_of(options)
        figure = make_examples(found, system_names.expand_systems(found, systems), choice)
        with writing_to(out):
            paths = figure.write(out)
        if missing := figure.counts["without_picture"]:
            remedy = "`refstudy fetch_pictures` downloads COCO's"
            self.stderr.write(f"Targets whose picture is missing: {missing}. {remedy}.", str)
        return f"{figure.caption}\n\nWrote {', '.join(each.name for each in paths)} to {out}."
