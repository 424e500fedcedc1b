"""The interface of an automatic metric: what it declares, what it is given and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import ClassVar, NamedTuple

import numpy as np

from analysis.scores.frequencies import Frequencies, unit_weights
from analysis.scores.ngrams import Floats, Sets, as_lists, count_ngrams


class Scores(NamedTuple):
    """One metric's scores of one system, in a form that can be pooled over any choice of items."""

    items: Floats
    """NaN where undefined."""
    statistics: Floats
    """A row for each item, which `formula` turns into a score after averaging."""
    formula: Callable[[Floats], Floats]

    @property
    def corpus(self) -> float:
        rows = self.statistics[~np.isnan(self.items)]
        return float(self.formula(rows.mean(axis=0))) if len(rows) else np.nan


def averaged(items: Floats) -> Scores:
    """Make scores whose corpus score is the mean of the items'."""
    return Scores(items, items[:, None], lambda rows: rows[..., 0])


class Texts:
    """Each item's raw expressions and references, with their n-grams counted once for all metrics."""

    def __init__(self, sets: Sets, references: Sets, corpus: Sets | Frequencies | None = None) -> None:
        self.sets, self.references = as_lists(sets), as_lists(references)
        self.counts = count_ngrams(sets, references)
        self.weights = unit_weights(self.counts, corpus)

    def pooled(self, rows: Floats, formula: Callable[[Floats], Floats]) -> Scores:
        """Make scores from a row of counts for each expression. A set's members share one item's weight."""
        statistics = np.column_stack([self.counts.item_means(column) for column in rows.T])
        return Scores(self.counts.item_means(formula(rows)), statistics, formula)


class MetricError(RuntimeError):
    """A metric cannot start, or has failed. The message is one line for the user."""


class Metric(ABC):
    """An automatic score. One object is made for a run, scores each system in turn, and is then closed."""

    name: ClassVar[str]
    """Its key in the registry and in JSON, its column, and its flag if it is optional."""
    label: ClassVar[str]
    meaning: ClassVar[str]
    """Its entry in an export's data dictionary."""
    range: ClassVar[tuple[float, float]] = (0, 1)
    signature: ClassVar[Mapping[str, str]] = {}
    needs: ClassVar[str] = ""
    """What it has to start, such as Java. That makes it optional: it runs only when it is asked for."""
    of_sets: ClassVar[bool] = False
    """Whether it is defined only for sets of two or more expressions."""
    pools: ClassVar[bool] = False
    """Whether its corpus score pools counts, and so is not the mean of the items' scores."""
    note: ClassVar[str] = ""
    """What the table of scores says about it."""
    if_undefined: ClassVar[str] = ""
    """The warning for when a system has no score."""
    do_not_call_in_templates = True
    """A template that is given the class must not start the metric by calling it."""

    @staticmethod
    def problem() -> str | None:
        """Say why it cannot run on this machine, if it cannot, without starting anything."""
        return None

    @abstractmethod
    def score(self, texts: Texts) -> Scores:
        """Score each item. If what it needs fails, raise MetricError."""

    def close(self) -> None:  # noqa: B027
        """Stop whatever it started."""
