import json
from argparse import ArgumentParser
from typing import Any

from tabulate import tabulate

from analysis.messages import Message, Option, message_of
from analysis.power.assumptions import assume, planned_measures
from evalsite.cli import commands
from evalsite.errors import InputError
from evalsite.reports.plan_settings import SETTINGS, per_unit


class Command(commands.Command):
    help = "Say how many targets a comparison needs, or what a size or a budget can detect."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add, usual = parser.add_argument, assume()
        add(
            "--measure",
            choices=list(planned_measures()),
            help=f"default: {usual.measure}, or the pilot's main one",
        )
        for name, setting in SETTINGS.items():
            value = getattr(usual, name, None)
            default = "" if value is None else f"Default: {value * per_unit(name, usual.measure):g}."
            default = {"quorum": "Default: a majority.", "sd": "Default: 1, or 30."}.get(name, default)
            words = f"{setting.label}. {setting.help} {default}"
            add(str(Message(Option(name))), type=setting.kind, metavar="N", help=words.replace("%", "%%"))
        add("--per-judgment", action="store_true", help="--rate and --gap count judgments, before the quorum")
        add("--pilot", metavar="NAME", help="take the design and the spread from this study or game")
        add("--compare", nargs=2, metavar="SYSTEM", help="of the pilot; default: its first two, human last")
        add(
            "--question",
            metavar="NAME",
            help="of the pilot, for a rating; default: its main one, or its first",
        )
        add("--format", choices=["text", "json"], default="text")

    def handle(self, *, format: str, **given: Any) -> str:
        from evalsite.reports.power import LABELS, answer

        try:
            found = answer(given)
        except InputError as error:
            if error.field:
                raise InputError(Option(error.field), ": ", message_of(error)) from error
            raise
        if format == "json":
            return json.dumps(found.summary, indent=2, allow_nan=False)
        titles = [each.title for each in found.designs]
        parts = [
            "\n".join(found.warnings + found.sentences),
            _table(found.figures, [LABELS[name] for name in found.sizes]) if found.sizes else "",
            f"Two designs for the same systems:\n{_table(found.side_by_side, titles)}" if titles else "",
            "\n- ".join(["What the first gives up:", *found.designs[0].gives_up]) if titles else "",
            "\n- ".join(["Assumptions:", *found.assumptions]),
        ]
        return "\n\n".join(filter(None, parts))


def _table(rows: dict[str, list[str]], titles: list[str]) -> str:
    return tabulate(
        [[name, *cells] for name, cells in rows.items()],
        ["", *titles],
        disable_numparse=True,
        colalign=["left", *["right"] * len(titles)],
    )
