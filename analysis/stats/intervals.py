"""Intervals for shares and for mean ratings."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import stats

Interval = tuple[float, float]
UNDEFINED = (math.nan, math.nan)


class Variance(NamedTuple):
    """An estimate of the variance of a mean, and its degrees of freedom."""

    value: float
    df: float


def wilson(successes: int, n: int, confidence: float = 0.95) -> Interval:
    """Wilson's (1927) score interval, without continuity correction."""
    if not 0 <= successes <= n:
        raise ValueError(f"There cannot be {successes} successes in {n} trials.")
    return _score_interval(successes / n, n, float(stats.norm.isf((1 - confidence) / 2))) if n else UNDEFINED


def paired_share_interval(only_a: int, only_b: int, n: int) -> Interval:
    """A 95% interval for a's share of successes minus b's on the same n targets.

    Bonett and Price's adjusted Wald interval: one is added to each discordant count.
    """
    if not n:
        return UNDEFINED
    a, b = (only_a + 1) / (n + 2), (only_b + 1) / (n + 2)
    margin = float(stats.norm.isf(0.025)) * math.sqrt((a + b - (a - b) ** 2) / (n + 2))
    return max(-1.0, a - b - margin), min(1.0, a - b + margin)


def crowd_interval(values: ArrayLike, targets: ArrayLike, workers: ArrayLike, scale: Interval) -> Interval:
    """A 95% interval for the mean judgment, were both the targets and the workers drawn again.

    Judgments of one target resemble each other, and so do those of one worker. The variance is
    therefore clustered both ways, and turned into a score interval that stays on the `scale`.
    Undefined with a single target or a single worker.
    """
    low, high = scale
    shares = (np.asarray(values, dtype=float) - low) / (high - low)
    n_targets = len(pd.unique(np.asarray(targets)))
    if min(n_targets, len(pd.unique(np.asarray(workers)))) < 2:
        return UNDEFINED
    by_target = _clustered(shares, targets)
    alone = float(shares.var(ddof=1)) / len(shares)
    by_worker = _clustered(shares, workers)
    total = max(by_target.value, alone) + max(0, by_worker.value - alone)
    lower, upper = _bounded(float(shares.mean()), total, [by_target, by_worker], n_targets)
    return low + lower * (high - low), low + upper * (high - low)


def _clustered(values: NDArray[np.float64], clusters: ArrayLike) -> Variance:
    """The bias-reduced sandwich estimate (CR2), with fewer degrees of freedom for unequal clusters."""
    codes, _ = pd.factorize(np.asarray(clusters))
    weights = np.bincount(codes) / len(values)
    sums = np.bincount(codes, values - values.mean()) / len(values)
    return Variance(float((sums**2 / (1 - weights)).sum()), max(1.0, float(1 / (weights**2).sum()) - 1))


def _bounded(share: float, variance: float, parts: list[Variance], n_targets: int) -> Interval:
    """Wilson's interval at the effective sample size, with Satterthwaite's degrees of freedom."""
    if variance < 1e-18:
        # Every judgment was the same: assume the worst, that each target told us only one thing.
        return _score_interval(share, n_targets, float(stats.norm.isf(0.025)))
    spread = sum(part.value**2 / part.df for part in parts)
    most = max(part.df for part in parts)
    df = min(max(variance**2 / spread, min(part.df for part in parts)), most) if spread else most
    return _score_interval(share, share * (1 - share) / variance, float(stats.t.isf(0.025, df)))


def _score_interval(share: float, n: float, z: float) -> Interval:
    centre = share + z * z / (2 * n)
    margin = z * math.sqrt(share * (1 - share) / n + z * z / (4 * n * n))
    lower, upper = ((centre + sign * margin) / (1 + z * z / n) for sign in (-1, 1))
    return 0.0 if share == 0 else lower, 1.0 if share == 1 else upper
