"""The report of a study or a game, for commands and pages alike."""

from typing import Any

from analysis import games
from analysis.imported.report import build_report as imported_report
from analysis.studies import Record, Report
from analysis.studies.build import report_as_ruled
from evalsite.corpus.lookup import require
from evalsite.errors import InputError
from evalsite.game.models import Game
from evalsite.judgments.models import Import
from evalsite.judgments.wording import record_of
from evalsite.reports.collect import collect
from evalsite.reports.collect_game import collect_game
from evalsite.studies.models import Study


def find_reported(name: str) -> Study | Game | Import:
    if imported := list(Import.objects.values_list("name", flat=True)):
        others = [*Study.objects.values_list("name", flat=True), *Game.objects.values_list("name", flat=True)]
        require("study, game or import", name, [*imported, *others])
    return Import.objects.get(name=name) if name in imported else find_study_or_game(name)


def find_study_or_game(name: str) -> Study | Game:
    if Import.objects.filter(name=name).exists():
        raise InputError(f"{name!r} holds imported judgments, which only `report` and `export` take.")
    known: dict[str, Study | Game] = {each.name: each for each in Study.objects.all()}
    played = {game.name: game for game in Game.objects.all()}
    require("study or game" if played else "study", name, known | played)
    return (known | played)[name]


def report_of(study: Study | Game | Import, *, meteor: bool = False, **rules: Any) -> Report:
    if not isinstance(study, Study):
        kind = "a game" if isinstance(study, Game) else "imported"
        if given := [name for name, value in rules.items() if value is not None] + ["meteor"] * meteor:
            raise InputError(f"--{given[0]} is for studies, and {study.name!r} is {kind}.")
        if isinstance(study, Import):
            return imported_report(record_of(study))
        return games.build_report(collect_game(study))
    return report_as_ruled(record_under(study, meteor=meteor, **rules))


def record_under(study: Study, *, meteor: bool = False, **rules: Any) -> Record:
    record = collect(study, meteor=meteor).record
    try:
        return record.under(**rules)
    except ValueError as error:
        raise InputError(str(error)) from error
