"""95% intervals: Wilson's, and those that hold if both the targets and the workers were drawn again.

Judgments of one target resemble each other, and so do those of one worker. The variance is therefore
clustered both ways, and turned into a score interval, which stays on the scale. With a single target
or a single worker nothing can be said, and the interval is undefined.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from analysis.stats.clusters import Clusters
from analysis.stats.families import LEVEL

Interval = tuple[float, float]
UNDEFINED = (math.nan, math.nan)


class Variance(NamedTuple):
    """Estimates of the variance of a mean."""

    clustered: float
    independent: float
    clusters: int
    df: float


def wilson(successes: int, n: int, confidence: float = 0.95) -> Interval:
    """Give Wilson's (1927) score interval, without continuity correction."""
    if not 0 <= successes <= n:
        raise ValueError(f"There cannot be {successes} successes in {n} trials.")
    return score_interval(successes / n, n, float(special.ndtri((1 + confidence) / 2))) if n else UNDEFINED


def score_interval(share: float, n: float, z: float) -> Interval:
    """Give Wilson's formula, for any sample size and quantile."""
    centre = share + z * z / (2 * n)
    margin = z * math.sqrt(share * (1 - share) / n + z * z / (4 * n * n))
    lower, upper = ((centre + sign * margin) / (1 + z * z / n) for sign in (-1, 1))
    return 0.0 if share == 0 else lower, 1.0 if share == 1 else upper


def crowd_interval(
    values: ArrayLike, targets: ArrayLike, workers: ArrayLike, scale: Interval, level: float = LEVEL
) -> Interval:
    """Give the interval of a mean on a `scale` (lowest, highest), from each judgment's target and worker."""
    low, high = scale
    shares = (np.asarray(values, dtype=float) - low) / (high - low)
    lower, upper = _interval(shares, _variance(shares, targets), _variance(shares, workers), 1, level)
    return low + lower * (high - low), low + upper * (high - low)


def median_interval(values: ArrayLike, targets: ArrayLike, workers: ArrayLike) -> Interval:
    """Give a median's interval by Woodruff's method: that of the share below it, read off as quantiles."""
    numbers = np.asarray(values, dtype=float)
    if not len(numbers):
        return UNDEFINED
    # Values at the median count half, so that ties do not move the share.
    below = (1 + np.sign(np.median(numbers) - numbers)) / 2
    low, high = crowd_interval(below, targets, workers, (0, 1))
    if math.isnan(low):
        return UNDEFINED
    half = (high - low) / 2
    lower, upper = np.quantile(numbers, [0.5 - half, 0.5 + half], method="weibull")
    return float(lower), float(upper)


def quorum_interval(
    successes: ArrayLike,
    targets: ArrayLike,
    votes: ArrayLike,
    workers: ArrayLike,
    rule: tuple[int, int],
    level: float = LEVEL,
) -> Interval:
    """Give the interval of the mean of stimuli's `successes`, each decided by `rule`: (quorum, judgments).

    `targets` has an entry for each stimulus, and `votes` and `workers` one for each judgment. A better
    crowd raises the share of votes, and success rises with that at most at the rule's steepest slope.
    """
    shares = np.asarray(successes, dtype=float)
    by_worker = _variance(np.asarray(votes, dtype=float), workers)
    return _interval(shares, _variance(shares, targets), by_worker, steepest_slope(*rule), level)


def steepest_slope(quorum: int, judgments: int) -> float:
    """Say how fast the chance of a quorum can rise with the chance of one vote: 1.5 for two of three."""
    others, needed = judgments - 1, quorum - 1
    chance = needed / others if others else 0
    return judgments * math.comb(others, needed) * chance**needed * (1 - chance) ** (others - needed)


def _variance(values: NDArray[np.float64], labels: ArrayLike) -> Variance | None:
    if len(clusters := Clusters(labels)) < 2:
        return None
    n, deviations = len(values), values - values.mean()
    independent = float(deviations @ deviations) / (n - 1) / n
    return Variance(clusters.variance(deviations / n), independent, len(clusters), clusters.df)


def _interval(
    shares: NDArray[np.float64],
    by_target: Variance | None,
    by_worker: Variance | None,
    slope: float,
    level: float,
) -> Interval:
    if by_target is None or by_worker is None:
        return UNDEFINED
    mean = float(shares.mean())
    from_targets = max(by_target.clustered, by_target.independent)
    if from_targets < 1e-18:
        # Every value was the same: assume the worst, that each target told us only one thing.
        return score_interval(mean, by_target.clusters, float(special.ndtri(1 - level / 2)))
    variance = from_targets + slope**2 * max(0, by_worker.clustered - by_worker.independent)
    # Satterthwaite's degrees of freedom, kept between those of the two clusterings.
    df = variance**2 / (from_targets**2 / by_target.df + (slope**2 * by_worker.clustered) ** 2 / by_worker.df)
    df = sorted([df, by_target.df, by_worker.df])[1]
    return score_interval(mean, mean * (1 - mean) / variance, float(special.stdtrit(df, 1 - level / 2)))
