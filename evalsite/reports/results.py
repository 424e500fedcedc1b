"""The report of a study or a game, for commands and pages alike."""

from dataclasses import replace
from typing import Any

from analysis import games
from analysis.imported.record import Imported
from analysis.imported.report import build_report as imported_report
from analysis.studies.build import report_as_ruled
from analysis.studies.record import Record
from analysis.studies.report import Report
from evalsite.corpus.lookup import require
from evalsite.errors import InputError
from evalsite.game.lookup import find_subject
from evalsite.game.models import Game
from evalsite.judgments.messages import record_of
from evalsite.judgments.models import Import
from evalsite.reports.collect import collect
from evalsite.reports.collect_game import collect_game
from evalsite.reports.key_order import in_order
from evalsite.studies.models import Study

IMPORT_KEYS = [
    "measures",
    "counts",
    "notes",
    "left_out",
    "judgments",
    "items",
    "systems",
    "workers",
    "splits",
]
IMPORT_KEYS += ["name", "kind", "scale", "scale_assumed", "better", "compared"]


def find_reported(name: str) -> Study | Game | Import:
    if imported := list(Import.objects.values_list("name", flat=True)):
        others = [*Study.objects.values_list("name", flat=True), *Game.objects.values_list("name", flat=True)]
        require("study, game or import", name, [*imported, *others])
    return Import.objects.get(name=name) if name in imported else find_study_or_game(name)


def find_study_or_game(name: str) -> Study | Game:
    if Import.objects.filter(name=name).exists():
        raise InputError(f"{name!r} holds imported judgments, which only `report` and `export` take.")
    return find_subject(name)


def imported_record(stored: Import) -> Imported:
    return replace(record_of(stored), facts=in_order(stored.facts, IMPORT_KEYS))


def report_of(study: Study | Game | Import, *, meteor: bool = False, **rules: Any) -> Report:
    if not isinstance(study, Study):
        kind = "a game" if isinstance(study, Game) else "imported"
        if given := [name for name, value in rules.items() if value is not None] + ["meteor"] * meteor:
            raise InputError(f"--{given[0]} is for studies, and {study.name!r} is {kind}.")
        if isinstance(study, Import):
            return imported_report(imported_record(study))
        return games.build_report(collect_game(study))
    return report_as_ruled(under(collect(study, optional=("meteor",) * meteor).record, **rules))


def under(record: Record, **rules: Any) -> Record:
    try:
        return record.under(**rules)
    except ValueError as error:
        raise InputError(str(error)) from error
