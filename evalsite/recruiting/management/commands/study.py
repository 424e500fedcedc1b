"""The `study` command. It sits above the studies because `extend` also says how to recruit."""

import json
from argparse import ArgumentParser
from collections.abc import Mapping
from typing import Any

from evalsite.cli.commands import listing
from evalsite.corpus import system_names
from evalsite.crowd.commands import LifecycleCommand
from evalsite.crowd.drafts import lines_of
from evalsite.crowd.review import MOST_NAMED, note_on_mentions
from evalsite.errors import InputError
from evalsite.recruiting.waves import how_to_recruit
from evalsite.studies.kind import STUDY
from evalsite.studies.models import Study
from evalsite.studies.questionnaire.replies import texts_of
from evalsite.studies.status import lines_on, worker_rows
from evalsite.studies.waves.add import add_wave
from evalsite.studies.waves.asked import Asked
from evalsite.studies.waves.draw import plan_wave
from evalsite.studies.waves.needs import outline_of

ACTIONS = {
    "create": "check a study file, store it as a draft and say what it needs",
    "open": "freeze a draft or resume a paused study, and print the join link",
    "pause": "let nobody new in; those at work can finish",
    "close": "stop collecting",
    "extend": "add a frozen wave of more targets or new systems, and open it on the same link",
    "status": "say how far the study has got",
    "workers": "list the assignments with their completion codes, and each worker's quality",
    "comments": "print what workers wrote in the questionnaire and the comment box",
    "exclude": "stop counting a worker's answers, and reopen their slots",
    "reinstate": "revoke an exclusion",
}


class Command(LifecycleCommand[Study]):
    help = "Create and run a study."
    actions = ACTIONS
    listings = ("status", "workers", "comments")
    kind, places = STUDY, "slots"
    excluded = ": {:,} judgments no longer count."
    reinstated = ": {:,} answers had a free slot and count again."

    def add_options(self, actions: Mapping[str, ArgumentParser]) -> None:
        super().add_options(actions)
        add = actions["extend"].add_argument
        add("--targets", type=int, metavar="N", help="so many more from each split, by the same draw")
        add("--systems", nargs="+", default=[], metavar="NEW", help=f"to add; {system_names.HELP}")
        add(
            "--against", nargs="+", default=[], metavar="OLD", help="the study's systems that the wave judges"
        )
        add("--targets-per-picture", type=int, metavar="N", help="a higher limit, if pictures run short")
        add("--drop", nargs="+", default=[], metavar="REF_ID", help="targets to leave out from now on")
        add("--dry-run", action="store_true", help="say what the wave needs, and add nothing")

    def summary(self, subject: Study) -> list[str]:
        return lines_on(subject)

    def extend(self, name: str, dry_run: bool, **options: Any) -> str:
        self.kind.decide(study := self.find(name))
        wave = plan_wave(study, Asked._make(options[key] for key in Asked._fields))
        needs, notes, exhibits = outline_of(wave)
        if flagged := [each.name for each in exhibits if each.flags]:
            remedy = "--drop leaves them out." if dry_run else "--dry-run shows this before a wave is frozen."
            some = " ".join(flagged[:MOST_NAMED])
            notes.append(f"Targets with a text that may be offensive: {len(flagged):,} ({some}). {remedy}")
        notes += note_on_mentions(exhibits)
        said = [f"Wave {wave.number} of {name!r}: {wave.summary}. It needs:", *lines_of(needs, notes)]
        if dry_run:
            return "\n".join([*said, "Nothing was added."])
        add_wave(wave)
        return "\n".join([*said, self.status(name, "text"), how_to_recruit(self.find(name))])

    def workers(self, name: str, format: str, **_: Any) -> str:
        rows = worker_rows(self.find(name))
        return listing(
            rows if format == "json" else list(map(_brief, rows)), format, "Nobody has joined yet."
        )

    def comments(self, name: str, format: str, **_: Any) -> str:
        if not (boxes := texts_of(self.find(name))):
            raise InputError(f"The study {name!r} has no comment box, and no free text in a questionnaire.")
        if format == "json":
            return json.dumps([box._asdict() for box in boxes], indent=2)
        return "\n\n".join(
            "\n".join([f"{box.question} ({len(box.texts):,})", *map(_item, box.texts)]) for box in boxes
        )


def _item(text: str) -> str:
    return "- " + "\n  ".join(text.splitlines())


def _brief(row: dict[str, Any]) -> dict[str, Any]:
    """A worker's row, narrow enough for a terminal."""
    passed, unconfirmed = row.pop("checks_passed"), row.pop("unconfirmed")
    row["checks"] = f"{passed}/{row['checks']}" if row["checks"] else None
    row["state"] += ", unconfirmed" * unconfirmed + ", erased" * row.pop("erased")
    short = {"server_seconds": "by server", "straight_lining": "straight"}
    return {short.get(key, key): value for key, value in row.items()}
