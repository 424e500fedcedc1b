"""What the results page shows beside its report. This needs pandas, so it is imported only when used."""

from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from django.urls import reverse
from django.utils.http import urlencode

from analysis.figures import Chart
from analysis.scores.registry import optional_metrics
from analysis.studies.cells import Cell, cells_of
from analysis.studies.findings import Finding
from analysis.studies.measures import Measure
from analysis.studies.ranking import Ranking, note_on
from analysis.studies.report import Report, Wave
from analysis.tables import Table
from analysis.tasks import results_of
from evalsite.crowd.models import Reported
from evalsite.reports.cache import kept_results
from evalsite.reports.kinds import reporter_of

MOST_ROWS = 130
Said = tuple[Finding, str]
"""A finding, and the address of the stimuli behind it."""
Ranked = tuple[Ranking, list[Said]]


class Linked(NamedTuple):
    text: str
    address: str

    def __str__(self) -> str:
        return self.text


class Part(NamedTuple):
    """A table as a page shows it."""

    table: Table
    groups: list[list[list[Linked]]]
    findings: list[tuple[Measure, list[Said], int | None]]
    """Under the comparisons: each measure, its findings, and how many are clear unless they are pooled."""


class Layout:
    """The results of one visit, arranged for a page."""

    def __init__(self, subject: Reported, key: str, rules: dict[str, Any]) -> None:
        self.results = results = kept_results(subject, key, **rules)
        self.subject, self.report, self.reporter = subject, results.report, reporter_of(subject)
        self.query = urlencode(results.rules | {"snapshot": results.key})
        self._stimuli = reverse("stimuli", args=[subject.name]) if self.reporter.shows_stimuli else ""
        self.stem = subject.name + self.reporter.suffix
        """How the names of downloads begin."""

    def context(self) -> dict[str, Any]:
        return {
            "study": self.subject,
            "layout": self,
            "query": self.query,
            "back": f"{self.subject.report_address}?{urlencode(self.results.rules)}",
            "file_route": f"{self.subject.report_route}-file",
            "ranking_note": note_on(self.report.measures[0]) if self.report.rankings else "",
        }

    def optional_metrics(self) -> list[dict[str, str]]:
        """Describe them in plain data, since a template would call a metric's class."""
        return [{"name": m.name, "label": m.label} for m in optional_metrics() if self.reporter.takes_metrics]

    def main_chart(self) -> Chart | None:
        return next(iter(self.report.charts.values()), None)

    def other_charts(self) -> list[Chart]:
        return list(self.report.charts.values())[1:]

    def rankings(self) -> list[Ranked]:
        return self._ranked(self.report.rankings, "")

    def waves(self) -> list[tuple[Wave, list[Ranked]]]:
        return [(each, self._ranked(each.rankings, str(each.number))) for each in self.report.waves]

    def _ranked(self, rankings: list[Ranking], wave: str) -> list[Ranked]:
        return [(each, [(said, self._behind(said, wave)) for said in each.said]) for each in rankings]

    def parts(self) -> list[Part]:
        """List the tables. A long one has no rows here, and is shown on a page of its own."""
        return [
            self.part(table) if len(table.shown) <= MOST_ROWS else Part(table, [], [])
            for table in self.report.shown_tables
        ]

    def part(self, table: Table) -> Part:
        report, own, wave = self._source(table)
        cells = cells_of(own, report.measures) if self._stimuli else []
        address = cache(lambda cell: self._address(cell._replace(wave=wave)))
        links = map(address, chain.from_iterable(cells)) if cells else self._answer_links(own, wave)
        groups = [[[Linked(text, next(links, "")) for text in row] for row in run] for run in table.groups()]
        return Part(table, groups, self._findings(report, wave) if own.name == "comparisons" else [])

    def _answer_links(self, table: Table, wave: str) -> Iterator[str]:
        """Yield an address for each cell of a table whose rows sum up systems' answers to questions."""
        if not self._stimuli or "question" not in table.data:
            return
        task = results_of(self.subject.design)
        asked = {each.name: each for each in task.questions}
        if (
            not set(table.data["question"]) <= asked.keys()
            or not table.data["system"].isin(self._systems).all()
        ):
            return
        for row in table.data.to_dict("records"):
            question = asked[row["question"]]
            cell = Cell(row["split"], row["system"], (question.measure or task.measures[0]).name, wave=wave)
            address = self._address(cell) + f"&question={question.name}" * (not question.measure)
            yield from [address] * len(table.shown.columns)

    @property
    def _systems(self) -> set[str]:
        return {name for results in self.report.summary["splits"].values() for name in results["systems"]}

    def _source(self, table: Table) -> tuple[Report, Table, str]:
        """Find the report that a table is from, the table as it is there, and the wave if it is of one."""
        for wave in self.report.waves:
            for own in wave.report.tables.values():
                if wave.name_of(own.name) == table.name:
                    return wave.report, own, str(wave.number)
        return self.report, table, ""

    def _findings(self, report: Report, wave: str) -> list[tuple[Measure, list[Said], int | None]]:
        clear_first = sorted(report.findings, key=lambda each: not each.is_clear)
        return [
            (
                measure,
                [(each, self._behind(each, wave)) for each in theirs],
                None if report.waves else sum(each.is_clear for each in theirs),
            )
            for measure in report.measures
            if (theirs := [each for each in clear_first if each.measure.name == measure.name])
        ]

    def _behind(self, finding: Finding, wave: str) -> str:
        return self._address(
            Cell(finding.split, finding.ahead, finding.measure.name, finding.behind, wave=wave)
        )

    def _address(self, cell: Cell) -> str:
        given = {key: value for key, value in cell._asdict().items() if value}
        return self._stimuli and f"{self._stimuli}?{urlencode(given)}&{self.query}"
