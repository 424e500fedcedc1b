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


class Correlation(NamedTuple):
    rho: float
    interval: Interval


def crowd_correlation(
    scores: ArrayLike, values: ArrayLike, stimuli: ArrayLike, targets: ArrayLike, workers: ArrayLike
) -> Correlation:
    """Spearman's rho between stimuli's scores and mean judgments. Each array has an entry per judgment.

    The 95% interval is the wider of two jackknives on Fisher's scale: one leaves out a target at a time,
    the other a group of workers. Rho is undefined if either side is constant, and the interval also with
    too few targets or workers to go by.
    """
    _, first, stimulus = np.unique(np.asarray(stimuli), return_index=True, return_inverse=True)
    if len(first) < 3:
        return Correlation(math.nan, UNDEFINED)
    score = _ranks(np.asarray(scores, dtype=float)[first])
    target = pd.factorize(np.asarray(targets)[first])[0]
    group = pd.factorize(np.asarray(workers), sort=True)[0] % WORKER_GROUPS
    cells, shape = group * len(first) + stimulus, (group.max() + 1, len(first))
    sums = np.bincount(cells, np.asarray(values, dtype=float), math.prod(shape)).reshape(shape)
    counts = np.bincount(cells, minlength=math.prod(shape)).reshape(shape)

    with np.errstate(divide="ignore", invalid="ignore"):
        terms = _terms(score, _ranked_means(sums.sum(0), counts.sum(0)))
        total = terms.sum(axis=-1)
        rho = float(_pearson(total))
        by_target = _pearson(total[:, None] - np.array([np.bincount(target, term) for term in terms]))
        without = _terms(score, _ranked_means(sums.sum(0) - sums, counts.sum(0) - counts))
        jackknives = [np.arctanh(by_target), np.arctanh(_pearson(without.sum(axis=-1)))]
    if len(by_target) < FEWEST_TARGETS or not all(np.isfinite(z).all() for z in jackknives):
        return Correlation(rho, UNDEFINED)
    margin = max(special.stdtrit(len(z) - 1, 0.975) * math.sqrt((len(z) - 1) * z.var()) for z in jackknives)
    return Correlation(rho, (math.tanh(math.atanh(rho) - margin), math.tanh(math.atanh(rho) + margin)))


def _ranked_means(sums: Floats, counts: Floats) -> Floats:
    """Rounded, so that means which are equal on paper tie. NaN where no judgment is left."""
    means = np.round(sums / counts, 9)
    return np.where(counts > 0, _ranks(np.nan_to_num(means, nan=np.inf)), np.nan)


def _ranks(values: Floats) -> Floats:
    """Mid-ranks within each row, undefined if any of its values is. scipy.stats is slow to load."""
    ranks = pd.DataFrame(np.atleast_2d(values).T).rank().to_numpy().T.reshape(values.shape)
    return np.ascontiguousarray(np.where(np.isnan(values).any(axis=-1, keepdims=True), np.nan, ranks))


def _terms(a: Floats, b: Floats) -> Floats:
    a = np.where(np.isnan(b), np.nan, a)
    return np.asarray(np.nan_to_num([~np.isnan(b), a, b, a * a, b * b, a * b]))


def _pearson(sums: Floats) -> Floats:
    n, a, b, aa, bb, ab = sums
    return np.asarray(np.clip((n * ab - a * b) / np.sqrt((n * aa - a**2) * (n * bb - b**2)), -1, 1))
