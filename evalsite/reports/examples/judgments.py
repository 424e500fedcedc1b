"""Each target's result in a study or a game, from the same kept data as its Results page."""

from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from analysis.erasure import PLACEHOLDER
from analysis.studies.cells import Cell, open_cell
from analysis.studies.measures import by_target
from analysis.tasks import results_of
from evalsite.corpus.lookup import require
from evalsite.corpus.models import Dataset
from evalsite.crowd.models import Subject
from evalsite.crowd.subjects import find, models_of
from evalsite.errors import InputError
from evalsite.plurals import counted
from evalsite.reports.cache import kept_results
from evalsite.reports.examples.results import Result, TargetResults
from evalsite.reports.kinds import reporter_of


def subjects_on(dataset: Dataset) -> list[Subject]:
    """List the opened studies and games that judge systems of this dataset."""
    opened = [each for model in models_of(Subject) for each in model.with_reports().filter(dataset=dataset)]
    return sorted((each for each in opened if each.design.get("systems")), key=str)


class JudgedResults(TargetResults):
    """Gives the main measure, over the judgments that count. A text that was erased has no result."""

    def __init__(self, dataset: Dataset, systems: Sequence[str], splits: Sequence[str], name: str) -> None:
        super().__init__(dataset, systems, splits)
        self.subject = subject = find(name)
        subject.require_opened()
        if subject.dataset != dataset:
            raise InputError(f"{name} is on {subject.dataset}, and not on {dataset}.", field="study")
        if not set(systems) & set(subject.systems):
            require("system", systems[0], subject.systems, f" in {name}")
        self._results, self._task = kept_results(subject), results_of(subject.design)
        self._kept: dict[tuple[str, ...], pd.DataFrame] = {}
        summary, measure = self._results.report.summary, self._results.report.measures[0]
        self.measure, self.warnings = measure, summary["warnings"]
        self.sign, self.comparative, self.is_share = measure.sign, measure.comparative, measure.is_share
        self.has_better_end = measure.has_better_end
        self._who = "simulated " * bool(subject.simulated) + subject.member_noun
        self.label = f"{measure.label.lower()} in {name}" + " (simulated)" * bool(subject.simulated)
        self.note = f"Results are those of the {self._who}s of {name}, each with the text that they judged."
        self.signed = {subject.noun: name, "measure": measure.name}
        self.signed["answers"] = summary["signature"].rpartition("|data:")[2].partition("|")[0]
        self.signed["workers"] = "simulated" if subject.simulated else "people"

    @cached_property
    def _ref_ids(self) -> dict[str, str]:
        return dict(
            self.subject.targets.values_list(reporter_of(self.subject).judged_as, "source__source_id")
        )

    def _rows(self, *systems: str) -> pd.DataFrame:
        """Give the judgments behind one system's results, or behind a pair's comparison."""
        if systems not in self._kept:
            parts = [
                self._of_cell(Cell(split, systems[0], self.measure.name, *systems[1:]))
                for split, found in self._results.report.summary["splits"].items()
                if split in (self.splits or [split]) and set(systems) <= set(found["systems"])
            ]
            columns = ["ref_id", "system", self.measure.column, *filter(None, [self.measure.votes])]
            self._kept[systems] = pd.concat(parts) if parts else pd.DataFrame(columns=columns)
        return self._kept[systems]

    def _of_cell(self, cell: Cell) -> pd.DataFrame:
        opened = open_cell(self._results.judged(cell).rows, cell, self.measure, self.subject.design)
        rows = opened.rows[opened.rows["ref_id"].isin(opened.values.index)]
        rows = rows[~rows[list(self._task.texts)].eq(PLACEHOLDER).any(axis=1)]
        return rows.assign(ref_id=rows["ref_id"].map(self._ref_ids)).dropna(subset="ref_id")

    def paired(self) -> pd.DataFrame:
        pair, measure = self.systems[:2], self.measure
        for name in pair:
            require("system", name, self.subject.systems, f" in {self.subject}")
        values, votes = (
            by_target(self._rows(*pair), column, pair).set_axis(["a", "b"], axis=1).astype(float)
            for column in (measure.column, measure.votes or measure.column)
        )
        return values.assign(margin=votes["a"] - votes["b"])

    def covered(self) -> set[str]:
        judged = [set(self._rows(each)["ref_id"]) for each in self.systems if each in self.subject.systems]
        return set.intersection(*judged)

    def result(self, system: str, ref_id: str) -> Result | None:
        pair = self.systems[:2]
        for systems in [pair, [system]] if system in pair else [[system]]:
            rows = self._rows(*systems)
            own = rows[rows["ref_id"] == ref_id]
            if len(own := own[own["system"] == system]):
                value = float(own[self.measure.column].astype(float).mean())
                return Result(value, self._words(own, value), own[list(self._task.texts)].iloc[0].tolist())
        return None

    def _words(self, rows: pd.DataFrame, value: float) -> str:
        if "hit" in (self.measure.column, self.measure.votes):
            return f"found by {rows['hit'].sum()} of {counted(len(rows), self._who)}"
        people = rows["worker"].nunique()
        against = f" against {', '.join(rows['opponent'].unique())}" if "opponent" in rows else ""
        printed = f"{value:.0%}" if self.is_share else f"{round(value, 2):g}"
        source = counted(people, self._who) if people else "identical texts"
        return f"{self.measure.title.lower()} {printed}{against} ({source})"
