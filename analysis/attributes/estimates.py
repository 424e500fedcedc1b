"""Means and shares with 95% intervals. Expressions about one picture are alike, so pictures are the units."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from analysis.stats.families import LEVEL
from analysis.stats.intervals import score_interval
from analysis.stats.paired import NOISE


class Mean(NamedTuple):
    n: int
    estimate: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan
    """Two-sided, against a true mean of 0."""


def _error(values: ArrayLike, pictures: ArrayLike) -> tuple[int, float, float, int]:
    """Give the count, mean, cluster-robust standard error and number of pictures."""
    numbers = np.asarray(values, dtype=float)
    known = ~np.isnan(numbers)
    numbers = numbers[known]
    codes, distinct = pd.factorize(np.asarray(pictures)[known])
    mean, groups = float(numbers.mean()) if len(numbers) else math.nan, len(distinct)
    if groups < 2:
        return len(numbers), mean, math.nan, groups
    pulls = np.bincount(codes, numbers - mean)
    return len(numbers), mean, math.sqrt((pulls**2).sum() * groups / (groups - 1)) / len(numbers), groups


def mean(values: ArrayLike, pictures: ArrayLike, level: float = LEVEL) -> Mean:
    """Estimate a mean, with Student's interval. That is undefined with one picture, or if all are alike."""
    n, estimate, error, groups = _error(values, pictures)
    if not error > NOISE:
        return Mean(n, estimate)
    margin = float(special.stdtrit(groups - 1, 1 - level / 2)) * error
    p = float(2 * special.stdtr(groups - 1, -abs(estimate) / error))
    return Mean(n, estimate, estimate - margin, estimate + margin, p)


def share(values: ArrayLike, pictures: ArrayLike) -> Mean:
    """Estimate a share, with Wilson's interval at the effective size (the pictures, if nothing varies)."""
    n, estimate, error, groups = _error(values, pictures)
    if groups < 2:
        return Mean(n, estimate)
    effective = min(n, estimate * (1 - estimate) / error**2) if error > NOISE else groups
    return Mean(n, estimate, *score_interval(estimate, effective, float(special.stdtrit(groups - 1, 0.975))))
