"""The chance that the report finds the better system better, after Holm's correction."""

import math
from functools import lru_cache

import numpy as np
from scipy import special

from analysis.planning.assumptions import LEVEL, Assumptions
from analysis.planning.spread import Differences, Floats, differences

HOLM_DRAWS = 4000


def power(assumed: Assumptions, targets: int) -> float:
    test = mcnemar_power if assumed.measure == "task_success" else paired_t_power
    found = differences(assumed)
    steps = np.array([test(found, targets, LEVEL / (assumed.pairs - n)) for n in range(assumed.systems - 1)])
    return float(steps[0]) if assumed.systems == 2 else _after_holm(steps)


def mcnemar_power(found: Differences, targets: int, level: float) -> float:
    """Exact: a sum over the number of targets on which the systems disagree."""
    share = found.discordant
    if share <= 0:
        return 0.0
    reach = 6 * math.sqrt(targets * share * (1 - share)) + 6
    n = np.arange(max(0, int(targets * share - reach)), min(targets, int(targets * share + reach)) + 1)
    chances = np.exp(
        special.gammaln(targets + 1)
        - special.gammaln(n + 1)
        - special.gammaln(targets - n + 1)
        + special.xlogy(n, share)
        + special.xlog1py(targets - n, -share)
    )
    # The most targets that the worse system may win: from above the normal guess, down to the exact test's.
    most = np.floor((n + special.ndtri(level / 2) * np.sqrt(n)) / 2).astype(int) + 3
    most = np.minimum(most, n)
    while (too_many := (most >= 0) & (2 * special.bdtr(np.maximum(most, 0), n, 0.5) >= level)).any():
        most -= too_many
    significant = special.bdtr(np.maximum(most, 0), n, (1 - found.mean / share) / 2)
    return min(1.0, float(chances @ np.where(most >= 0, significant, 0)))


def paired_t_power(found: Differences, targets: int, level: float) -> float:
    if targets < 2:
        return 0.0
    shift = found.mean * math.sqrt(targets / max(found.variance, 1e-12))
    critical = special.stdtrit(targets - 1, 1 - level / 2)
    missed = float(special.nctdtr(targets - 1, shift, critical))
    # SciPy gives NaN far out in a tail.
    return float(shift > critical) if math.isnan(missed) else 1 - missed


def _after_holm(steps: Floats) -> float:
    """From the power at each of Holm's thresholds in turn; an exact test gains nothing at some of them.

    One system leads and the rest are level, so its other wins can ease the threshold.
    """
    ranked, needed = _wins(len(steps) + 1), -special.ndtri(steps)
    eased = np.logical_and.accumulate(ranked >= needed, axis=1) & (ranked < needed[0])
    return min(1.0, float(steps[0] + eased.mean()))


@lru_cache(maxsize=32)
def _wins(systems: int) -> Floats:
    """Normal statistics of the leader's comparisons, best first. They share the leader's luck."""
    means = np.random.default_rng(0).normal(size=(HOLM_DRAWS, systems))
    return -np.sort((means[:, 1:] - means[:, :1]) / math.sqrt(2), axis=1)
