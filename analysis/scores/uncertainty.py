"""How far a score would move if other pictures had been drawn.

Targets in one picture resemble each other, so the jackknife leaves out a picture at a time. The correction
for skew is from Hall (1992), "On the removal of skewness by transformation".
"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import special

from analysis.scores.metric import Scores, averaged
from analysis.scores.ngrams import Floats
from analysis.stats.families import LEVEL
from analysis.stats.paired import NOISE, mcnemar


class Estimate(NamedTuple):
    value: float
    error: float = math.nan
    skew: float = math.nan
    df: int = 0

    def interval(self, level: float = LEVEL) -> tuple[float, float]:
        """Give Student's interval at a two-sided level, stretched to include Hall's.

        A few targets earn much of a CIDEr score, and a sample that misses them looks both low and certain.
        Hall's interval alone would shorten the other side too far, as the skew is itself an estimate.
        """
        ends = np.array([-1, 1]) * special.stdtrit(self.df, level / 2)
        shifted = ends - self.skew / 6
        root = np.cbrt(1 + self.skew * shifted)
        bounds = self.value - self.error * np.append(ends, 3 * shifted / (root**2 + root + 1))
        return float(bounds.min()), float(bounds.max())

    def interval_within(self, lowest: float, highest: float) -> tuple[float, float]:
        """Give the interval, cut to a metric's range."""
        low, high = np.clip(self.interval(), lowest, highest)
        return float(low), float(high)

    def p(self) -> float:
        """Test two-sidedly against 0. The p is under a level just when that interval leaves 0 out."""
        t, skew = self.value / self.error, self.skew
        hall = t + skew * t**2 / 3 + skew**2 * t**3 / 27 + skew / 6
        return float(2 * special.stdtr(self.df, -min(abs(t), max(hall * np.sign(t), 0))))


class Unanimous(NamedTuple):
    """A gap that is the same in every picture, and so has no spread. The exact sign test stands in."""

    value: float
    pictures: int

    def interval(self, level: float = LEVEL) -> tuple[float, float]:
        """Give the interval, taking as many pictures as could have gone unseen to have the opposite gap."""
        margin = 2 * abs(self.value) * (1 - (level / 2) ** (1 / self.pictures))
        return self.value - margin, self.value + margin

    def p(self) -> float:
        return mcnemar(self.pictures, 0)


def difference(gaps: Floats, pictures: ArrayLike) -> Estimate | Unanimous:
    """Give the mean of targets' differences, which are NaN where undefined."""
    found, count = estimate(averaged(gaps), pictures), len(set(np.asarray(pictures)[~np.isnan(gaps)]))
    return (
        Unanimous(found.value, count)
        if math.isnan(found.error) and abs(found.value) > NOISE and count > 1
        else found
    )


def share_interval(shares: Floats, pictures: ArrayLike) -> tuple[float, float]:
    """Give the interval of a mean of shares, which are NaN where undefined.

    If all pictures score alike, as many as could have gone unseen are taken to score 0, or 1.
    """
    found, count = estimate(averaged(shares), pictures), len(set(np.asarray(pictures)[~np.isnan(shares)]))
    if not math.isnan(found.error):
        return found.interval_within(0, 1)
    unseen = 1 - (LEVEL / 2) ** (1 / count) if count > 1 else math.nan
    return found.value * (1 - unseen), found.value + (1 - found.value) * unseen


def estimate(scores: Scores, pictures: ArrayLike) -> Estimate:
    """Estimate the corpus score. Its error is undefined with one picture, or if all pictures score alike."""
    value, defined = scores.corpus, ~np.isnan(scores.items)
    codes, distinct = pd.factorize(np.asarray(pictures)[defined])
    if len(distinct) < 2:
        return Estimate(value)
    return jackknife(value, without_each(scores, codes, len(distinct)))


def without_each(scores: Scores, codes: NDArray[np.intp], pictures: int) -> Floats:
    """Give the corpus score without each picture in turn. `codes` number the defined items' pictures."""
    rows = scores.statistics[~np.isnan(scores.items)]
    sums = np.column_stack([np.bincount(codes, column, pictures) for column in rows.T])
    left = len(codes) - np.bincount(codes, minlength=pictures)
    return scores.formula((sums.sum(axis=0) - sums) / left[:, None])


def jackknife(value: float, without: Floats) -> Estimate:
    """Give a value its error and skew, from what it would be without each picture."""
    n, pulls = len(without), without.mean() - without
    spread = math.sqrt((pulls**2).sum())
    if spread < 1e-12:
        return Estimate(value)
    return Estimate(value, spread * math.sqrt((n - 1) / n), float(((pulls / spread) ** 3).sum()), n - 1)
