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
    strictest = test(differences(assumed), targets, LEVEL / assumed.pairs)
    return strictest if assumed.systems == 2 else float(np.interp(strictest, *_holm(assumed.systems)))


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


@lru_cache(maxsize=32)
def _holm(systems: int) -> tuple[Floats, Floats]:
    """Power at Holm's first and strictest step, against power after all of its steps.

    One system leads and the rest are level, so its other wins can ease the threshold. They go together,
    since they have that system in common. Normal statistics, drawn by a fixed seed, say by how much.
    """
    means = np.random.default_rng(0).normal(size=(HOLM_DRAWS, systems))
    noise = (means[:, :1] - means[:, 1:]) / math.sqrt(2)
    ranked = -np.sort(-noise, axis=1)
    steps = -special.ndtri(LEVEL / 2 / (systems * (systems - 1) // 2 - np.arange(systems - 1)))
    shifts = steps[0] + np.linspace(-3, 3, 25)
    needed = np.maximum.accumulate(steps - ranked, axis=1)
    gains = [np.mean((needed <= shift) & (ranked + shift < steps[0])) for shift in shifts]
    strictest = special.ndtr(shifts - steps[0])
    eased = np.maximum.accumulate(np.minimum(1, strictest + gains))
    return np.r_[0, strictest, 1], np.r_[0, eased, 1]
