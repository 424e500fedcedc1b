"""Rank correlation between an automatic score and what workers said."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import special

from analysis.stats.intervals import UNDEFINED, Interval

Floats = NDArray[np.float64]

FEWEST_TARGETS = 5
WORKER_GROUPS = 12
TIED = 9
"""Means are rounded to this many decimals, so that those which are equal on paper tie."""


class Correlation(NamedTuple):
    rho: float
    interval: Interval


class Correlations:
    """Spearman's rho between stimuli's `scores` and mean judgments. Each array has an entry per judgment.

    The 95% interval is the wider of two jackknives on Fisher's scale: one leaves out a target at a time,
    the other a group of workers. Rho is undefined if either side is constant, and the interval also with
    too few targets or workers to go by.
    """

    def __init__(self, scores: ArrayLike, stimuli: ArrayLike, targets: ArrayLike, workers: ArrayLike) -> None:
        _, first, stimulus = np.unique(np.asarray(stimuli), return_index=True, return_inverse=True)
        self._score = _ranks(np.asarray(scores, dtype=float)[first])
        self._target = pd.factorize(np.asarray(targets)[first])[0]
        group = pd.factorize(np.asarray(workers), sort=True)[0] % WORKER_GROUPS
        self._cells, self._shape = group * len(first) + stimulus, (group.max(initial=0) + 1, len(first))
        self._counts = self._by_group(np.ones(len(stimulus)))

    def to(self, values: ArrayLike) -> Correlation:
        if len(self._score) < 3:
            return Correlation(math.nan, UNDEFINED)
        sums, counts = self._by_group(np.asarray(values, dtype=float)), self._counts
        with np.errstate(divide="ignore", invalid="ignore"):
            a, b = self._score, _ranks(np.round(sums.sum(0) / counts.sum(0), TIED))
            terms = np.array([np.ones(len(a)), a, b, a * a, b * b, a * b])
            total = terms.sum(axis=1)
            rho = float(_pearson(total))
            by_target = _pearson(total[:, None] - [np.bincount(self._target, term) for term in terms])
            by_group = [self._without(means) for means in (sums.sum(0) - sums) / (counts.sum(0) - counts)]
            jackknives = [np.arctanh(by_target), np.arctanh(by_group)]
        if len(by_target) < FEWEST_TARGETS or not all(np.isfinite(z).all() for z in jackknives):
            return Correlation(rho, UNDEFINED)
        margin = max(
            special.stdtrit(len(z) - 1, 0.975) * math.sqrt((len(z) - 1) * z.var()) for z in jackknives
        )
        return Correlation(rho, (math.tanh(math.atanh(rho) - margin), math.tanh(math.atanh(rho) + margin)))

    def _by_group(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self._cells, values, math.prod(self._shape))).reshape(self._shape)

    def _without(self, means: Floats) -> Floats:
        """Give rho from the `means` of all but one group of workers. They are NaN where none is left."""
        left = ~np.isnan(means)
        a, b = self._score[left], _ranks(np.round(means[left], TIED))
        return _pearson(np.array([len(a), a.sum(), b.sum(), *np.einsum("in,in->i", [a, b, a], [a, b, b])]))


def _ranks(values: Floats) -> Floats:
    """Give mid-ranks, from a count of each distinct value, since mean judgments have few."""
    codes = pd.factorize(values, sort=True)[0]
    counts = np.bincount(codes)
    return np.asarray((counts.cumsum() - (counts - 1) / 2)[codes])


def _pearson(sums: Floats) -> Floats:
    n, a, b, aa, bb, ab = sums
    return np.asarray(np.clip((n * ab - a * b) / np.sqrt((n * aa - a**2) * (n * bb - b**2)), -1, 1))
