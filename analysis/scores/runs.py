"""How far a mean over runs would move if other pictures had been drawn, and the models trained again.

Runs are crossed with pictures as a study's workers are, and widen the margin by the same term:

    h(level)² = hp² + Σ max(0, tr (tr Vr - z Ve))

hp is the margin that the pictures alone give. docs/methods/statistics.md#several-seeds explains each term.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis.scores.metric import Scores
from analysis.scores.ngrams import Floats
from analysis.scores.uncertainty import Estimate, Unanimous, jackknife, without_each
from analysis.stats.differences import SMALLEST_P, margin
from analysis.stats.families import LEVEL
from analysis.stats.paired import NOISE


class Luck(NamedTuple):
    """What some independent runs say of the luck of training."""

    variance: float
    """Vr: the variance between the runs' scores, over their number."""
    df: int
    noise: float
    """Ve: what `variance` would be if runs differed only picture by picture. hp has that part already."""


class OverRuns(NamedTuple):
    """A mean over runs, or the gap between two such means."""

    of_pictures: Estimate | Unanimous
    """The estimate that takes these runs as given."""
    luck: tuple[Luck, ...] = ()
    values: tuple[float, ...] = ()
    """Of a mean: each run's corpus score."""

    @property
    def value(self) -> float:
        return self.of_pictures.value

    @property
    def sd(self) -> float:
        """The standard deviation between runs, which is undefined for one."""
        return float(np.std(self.values, ddof=1)) if len(self.values) > 1 else math.nan

    def interval(self, level: float = LEVEL) -> tuple[float, float]:
        low, high = self.of_pictures.interval(level)
        if not self.luck:
            return low, high
        none = np.zeros(len(self.luck))
        widening = math.hypot(*margin(np.array(level), none, none + 1, *np.array(self.luck).T))
        below, above = (math.hypot(end - self.value, widening) for end in (low, high))
        return self.value - below, self.value + above

    def interval_within(self, lowest: float, highest: float) -> tuple[float, float]:
        """Give the 95% interval, cut to a metric's range."""
        low, high = np.clip(self.interval(), lowest, highest)
        return float(low), float(high)

    def p(self) -> float:
        """Test two-sidedly against 0, by finding the level at which the interval just reaches it."""
        alone = self.of_pictures.p()
        if not self.luck or math.isnan(alone):
            return alone
        if self._overshoot(least := math.log(max(alone, SMALLEST_P))) <= 0:
            return max(alone, SMALLEST_P)
        if self._overshoot(0) >= 0:
            return 1.0
        # Slow to load, and not every report needs it.
        from scipy.optimize import brentq

        return math.exp(brentq(self._overshoot, least, 0))

    def _overshoot(self, log_level: float) -> float:
        """Say how far the interval reaches past 0, on a bounded scale so that a root is quick to find."""
        low, high = self.interval(math.exp(log_level))
        return math.atan(high if self.value < 0 else -low)


class Runs(NamedTuple):
    """Runs that are independent of each other, or the gaps between paired runs."""

    values: Floats
    without: Floats
    """A row for each run: its value without each picture in turn."""

    def luck(self) -> list[Luck]:
        runs, pictures = self.without.shape
        if runs < 2:
            return []
        residuals = self.without - self.without.mean(axis=0)
        residuals -= residuals.mean(axis=1, keepdims=True)
        noise = float((residuals**2).sum()) * (pictures - 1) / pictures / (runs * (runs - 1))
        return [Luck(float(self.values.var(ddof=1)) / runs, runs - 1, noise)]


def over_runs(runs: Sequence[Scores], pictures: ArrayLike) -> OverRuns:
    """Estimate the mean of runs' corpus scores on the same targets. One run gives what `estimate` does."""
    values = tuple(each.corpus for each in runs)
    if (found := _jackknifed(runs, pictures)) is None:
        return OverRuns(Estimate(float(np.mean(values))), values=values)
    return summed([found])._replace(values=values)


def gap_over_runs(a: Sequence[Scores], b: Sequence[Scores], pictures: ArrayLike, *, paired: bool) -> OverRuns:
    """Estimate A's mean minus B's. If they are `paired`, each run of A goes with B's in the same place."""
    if (found := _jackknifed([*a, *b], pictures)) is None:
        return OverRuns(Estimate(over_runs(a, pictures).value - over_runs(b, pictures).value))
    first = Runs(found.values[: len(a)], found.without[: len(a)])
    gap = summed(sides(first, Runs(found.values[len(a) :], found.without[len(a) :]), paired=paired))
    if isinstance(gap.of_pictures, Estimate) and math.isnan(gap.of_pictures.error) and abs(gap.value) > NOISE:
        return gap._replace(of_pictures=Unanimous(gap.value, found.without.shape[1]))
    return gap


def sides(a: Runs, b: Runs, *, paired: bool) -> list[Runs]:
    """Give the independent parts whose means add up to A's minus B's."""
    if paired:
        return [Runs(a.values - b.values, a.without - b.without)]
    return [a, Runs(-b.values, -b.without)]


def summed(parts: Sequence[Runs]) -> OverRuns:
    """Estimate the sum of the parts' means. They share their pictures, and nothing else."""
    value = sum(float(part.values.mean()) for part in parts)
    without = np.sum([part.without.mean(axis=0) for part in parts], axis=0)
    return OverRuns(jackknife(value, without), tuple(each for part in parts for each in part.luck()))


def _jackknifed(runs: Sequence[Scores], pictures: ArrayLike) -> Runs | None:
    """Leave out each picture from every run. None if a run has a score in fewer than two pictures."""
    defined = ~np.isnan([each.items for each in runs])
    used = defined.any(axis=0)
    codes, distinct = pd.factorize(np.asarray(pictures)[used])
    own = [codes[each[used]] for each in defined]
    if any(len(each) == 0 or (each == each[0]).all() for each in own):
        return None
    without = [without_each(scores, each, len(distinct)) for scores, each in zip(runs, own, strict=True)]
    return Runs(np.array([each.corpus for each in runs]), np.array(without))
