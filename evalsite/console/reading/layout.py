"""What the results page shows beside its report: links from cells, the sentences and the data files."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from django.urls import reverse
from django.utils.http import urlencode

from evalsite.game.models import Game
from evalsite.studies.models import Study

if TYPE_CHECKING:
    from analysis.studies.findings import Finding
    from evalsite.reports.keeping import Results

ABOUT = {"dictionary.csv": "what every column means", "report.json": "every result, unrounded"}
STUDY_FILES = {
    "judgments.csv": "a row for each judgment",
    "stimuli.csv": "a row for each target and system",
    "uncounted.csv": "answers that do not count, and why",
    "workers.csv": "a row for each worker",
    "study.json": "the frozen design",
}
GAME_FILES = {
    "rounds.csv": "a row for each round",
    "expressions.csv": "a row for each expression",
    "players.csv": "a row for each player",
    "game.json": "the frozen design",
}


class Linked(NamedTuple):
    text: str
    address: str

    def __str__(self) -> str:
        return self.text


def files_of(subject: Study | Game) -> dict[str, str]:
    return (GAME_FILES if isinstance(subject, Game) else STUDY_FILES) | ABOUT


def laid_out(subject: Study | Game, results: "Results", rules: Mapping[str, Any]) -> dict[str, Any]:
    from analysis.studies.cells import Cell, cells_of
    from evalsite.reports.downloads import has_too_many_pictures

    report, measures = results.report, results.judged.measures
    start = reverse("stimuli", args=[subject.name])

    def address(cell: Cell) -> str:
        given = {key: value for key, value in cell._asdict().items() if value}
        return f"{start}?{urlencode(given | dict(rules))}"

    tables = []
    for table in report.tables.values():
        links = (address(cell) for row in cells_of(table, measures) for cell in row)
        groups = [
            [[Linked(text, next(links, "")) for text in row] for row in group] for group in table.groups()
        ]
        tables.append((table, groups))
    findings = by_measure(
        report.findings,
        [measure.name for measure in measures],
        lambda each: address(Cell(each.split, each.a, each.measure.name, each.b)),
    )
    return {
        "tables": tables,
        "findings": findings,
        "files": files_of(subject),
        "without_pictures": has_too_many_pictures(subject),
    }


def by_measure(
    findings: Sequence["Finding"], measures: Sequence[str], address: Callable[["Finding"], str]
) -> list[tuple[Any, ...]]:
    """Each measure, its findings with their addresses, and how many are clear. Those come first."""
    ordered = sorted(findings, key=lambda each: each.better is None)
    return [
        (
            theirs[0].measure,
            [(each, address(each)) for each in theirs],
            sum(e.better is not None for e in theirs),
        )
        for name in measures
        if (theirs := [each for each in ordered if each.measure.name == name])
    ]
