"""Each target's automatic score, from the same kept reports as the Scores page."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from analysis.scores.model_scores import LISTENER, ModelScore
from analysis.scores.registry import all_metrics
from analysis.tables import number
from evalsite.corpus.lookup import require, splits_among
from evalsite.corpus.models import HUMAN, Dataset, Scorer
from evalsite.corpus.score_cache import keep_scores, quick_scores
from evalsite.errors import InputError
from evalsite.reports.erasures import clear_outdated_caches
from evalsite.reports.examples.results import Result, TargetResults, described_by


class Score(NamedTuple):
    label: str
    column: str
    """In a report's `items`."""
    optional: tuple[str, ...] = ()
    model: ModelScore | None = None
    listener: Scorer | None = None


class NotScoredError(InputError):
    """Says that scores are not kept, and would take too long for a page."""

    def __init__(self, names: Sequence[str], split: str, optional: tuple[str, ...]) -> None:
        super().__init__(f"These scores of {split} are slow, and have not been worked out yet.")
        self.asked = names, split, optional


def scores_of(dataset: Dataset) -> dict[str, Score]:
    """Give the metrics, the listeners that have results here, and the imported scores, by their keys."""
    found = {m.name: Score(m.label, m.name, (m.name,) * bool(m.needs)) for m in all_metrics()}
    scorers = list(dataset.scorers.order_by("name", "pk"))
    listeners = Counter(each.name for each in scorers if each.kind == LISTENER)
    for each in scorers:
        listener = each if each.kind == LISTENER else None
        title = each.name + f" {each.key[:6]}" * bool(listener and listeners[each.name] > 1)
        model = ModelScore(title, each.kind, each.key if listener else "", **each.about)
        found[model.column] = Score(model.label, model.name, (), model, listener)
    return found


def find_score(dataset: Dataset, name: str) -> Score:
    """Find a score by its key, or by the plain name of a listener or an import if only one has it."""
    known = scores_of(dataset)
    titled = [each for each in known.values() if each.model and each.model.title == name]
    if name not in known and len(titled) == 1:
        return titled[0]
    require("score", name, known, f" in {dataset}")
    return known[name]


class ScoreResults(TargetResults):
    """Scores the first two systems together and any other alone, split by split."""

    def __init__(
        self, dataset: Dataset, systems: Sequence[str], splits: Sequence[str], name: str, *, waits: bool
    ) -> None:
        super().__init__(dataset, systems, splits)
        clear_outdated_caches()
        self.score, self._waits = find_score(dataset, name), waits
        self._kept: dict[tuple[str, ...], pd.DataFrame] = {}
        self.label, model = self.score.label, self.score.model
        self.note = model.note if model else f"The numbers are {self.label} on that target alone."
        self.is_share, self.has_better_end = bool(model and model.is_share), not model or model.is_share
        self.signed = {"score": model.column if model else name}
        self.warnings = self._warnings(model) if model else []

    def _warnings(self, model: ModelScore) -> list[str]:
        origins = self.dataset.systems.filter(name__in=self.systems).values_list("name", "origin")
        reranked = sorted(name for name, origin in origins if model.reranked(origin))
        splits = splits_among(described_by(self.dataset, self.systems[:2], self.splits))
        seen = [model.seen[split] for split in splits if split in model.seen]
        return seen + [model.bias_warning(reranked)] * bool(reranked)

    def _values(self, *systems: str) -> pd.DataFrame:
        """Give a row for each target that these systems have in common, and a column for each."""
        # Sorted, so that both directions of a gap share one report.
        names = tuple(sorted(systems))
        if names not in self._kept:
            splits = splits_among(described_by(self.dataset, [*names, HUMAN], self.splits))
            parts = [self._of_split(names, split) for split in splits]
            self._kept[names] = pd.concat(parts) if parts else pd.DataFrame(columns=names, dtype=float)
        return self._kept[names]

    def _of_split(self, names: tuple[str, ...], split: str) -> pd.DataFrame:
        _, column, optional, _, listener = self.score
        report = quick_scores(self.dataset, names, split, optional, listener)
        # No job can stand in for a listener's stored results, as its own would first resolve the rest.
        if report is None and not (self._waits or listener):
            raise NotScoredError(names, split, optional)
        items = (report or keep_scores(self.dataset, names, split, optional, listener=listener)).items
        values = items.set_index("ref_id").reindex(columns=["system", column])
        return pd.DataFrame({name: values[column][values["system"] == name] for name in names})

    def paired(self) -> pd.DataFrame:
        values = self._values(*self.systems[:2])
        return pd.DataFrame({"a": values[self.systems[0]], "b": values[self.systems[1]], "margin": 0.0})

    def result(self, system: str, ref_id: str) -> Result | None:
        if system == HUMAN and not self.score.model:
            return None
        pair = self.systems[:2]
        value = float(self._values(*(pair if system in pair else [system]))[system].get(ref_id, math.nan))
        if math.isnan(value):
            return None
        return Result(value, f"{self.label} {f'{value:.0%}' if self.is_share else number(value)}")
