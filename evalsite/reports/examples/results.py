"""The interface of systems' results on single targets, whether those are scores or people's judgments."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from django.db.models import QuerySet

from analysis.stats.paired import NOISE
from evalsite.corpus.lookup import require, require_split, require_targets
from evalsite.corpus.models import HUMAN, Dataset, Expression, Reference, Target


class Result(NamedTuple):
    """One system's result on one target."""

    value: float
    words: str
    judged: Sequence[str] = ()
    """The texts that people judged, which need not be all that the dataset has, or has now."""


class TargetResults:
    """Gives results by ref_id. Gaps are between the first two of `systems`."""

    label: str
    """What is measured, with any mark that it needs."""
    note: str
    """A sentence that says what the numbers are."""
    comparative = "higher"
    has_better_end = True
    """Without one, as with an imported number that may be a loss, no system can be said to lead."""
    is_share = False
    sign = 1
    """Turns a difference into a lead."""
    warnings: Sequence[str] = ()
    signed: dict[str, str]
    """Its fields of a figure's signature."""

    def __init__(self, dataset: Dataset, systems: Sequence[str], splits: Sequence[str]) -> None:
        require_known(dataset, systems, splits)
        self.dataset, self.systems, self.splits = dataset, list(systems), list(splits)

    def result(self, system: str, ref_id: str) -> Result | None:
        raise NotImplementedError

    def paired(self) -> pd.DataFrame:
        """Give the values `a` and `b`, and a `margin` that decides between equal gaps."""
        raise NotImplementedError

    def covered(self) -> set[str] | None:
        """Give the only targets to draw from, if there is such a limit."""
        return None

    @cached_property
    def _leads(self) -> pd.DataFrame:
        both = self.paired().dropna(subset=["a", "b"])
        gaps = (self.sign * (both["a"] - both["b"])).mask(np.isclose(both["a"], both["b"], NOISE, 0), 0)
        # Rounded, or gaps that are equal would be ordered by their last digits.
        return pd.DataFrame({"gap": gaps, "margin": self.sign * both["margin"]}).astype(float).round(12)

    def gaps(self, ref_ids: Sequence[str]) -> "pd.Series[float]":
        """Give the first system's lead on those targets that have one, the largest first. Ties keep order."""
        own = self._leads.reindex(list(ref_ids)).dropna(subset="gap")
        return own["gap"].iloc[np.lexsort([-own["margin"], -own["gap"]])]

    def printed_gap(self, gap: float) -> str:
        text = f"{100 * gap:+.0f} points" if self.is_share else f"{gap:+.2f}"
        return text.replace("-", "\N{MINUS SIGN}") if gap else "0"

    def tally_in_words(self, gaps: "pd.Series[float]", names: Sequence[str]) -> str:
        ahead, behind, level = (int(each.sum()) for each in (gaps > 0, gaps < 0, gaps == 0))
        first, second = names[:2]
        return (
            f"{first} is {self.comparative} on {ahead:,}, {second} on {behind:,}, and they tie on {level:,}"
        )


def require_known(dataset: Dataset, systems: Sequence[str], splits: Sequence[str]) -> None:
    require_targets(dataset)
    known = [HUMAN, *dataset.systems.values_list("name", flat=True)]
    for name in systems:
        require("system", name, known, f" in {dataset}")
    for split in splits:
        require_split(dataset, split)


def described_by(dataset: Dataset, systems: Sequence[str], splits: Sequence[str]) -> QuerySet[Target]:
    """Find the targets that all these systems have a text for, in these splits if any are given."""
    targets = dataset.targets.filter(split__in=splits) if splits else dataset.targets.all()
    for name in systems:
        own = Expression.objects.filter(system__dataset=dataset, system__name=name)
        texts: QuerySet[Any] = Reference.objects.all() if name == HUMAN else own
        targets = targets.filter(pk__in=texts.values("target"))
    return targets
