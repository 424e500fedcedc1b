"""The chance that the report finds the better system better, after Holm's correction.

The report's margin has a part for pictures and one for workers (`analysis.stats.differences`). The second is
often 0, and grows as the workers are fewer. It is integrated out over the draws that it can have.
"""

import math
from functools import lru_cache

import numpy as np
from scipy import special

from analysis.power.assumptions import LEVEL, Assumptions
from analysis.power.effort import effort
from analysis.power.spread import Differences, Floats, differences
from analysis.stats.intervals import steepest_slope
from analysis.stats.sequential import boundaries, chances

HOLM_DRAWS = 4000
MOST_STEPS = 6
QUANTILES = (np.arange(24) + 0.5) / 24
COUPLING = 0.9
"""The gap's correlation with the workers' part, over the relative SD of tastes. Fitted by simulation."""


def power(assumed: Assumptions, targets: int) -> float:
    """Give the power of a study with so many targets in each split, if it does not stop sooner."""
    if assumed.looks == 1:
        return _fixed(LEVEL, assumed, targets)
    rule = boundaries(assumed.looks)
    if assumed.pairs * assumed.splits > 1:
        # Such a study seldom stops early unless it would also win at the end, so the last look decides.
        return _fixed(rule.difference[-1], assumed, targets)
    if assumed.compared(targets) < 2 * assumed.looks:
        return 0.0
    return min(1.0, float(chances(rule, mean_z(assumed, targets)).ahead.sum()))


def mean_z(assumed: Assumptions, targets: int) -> float:
    """Give the mean of a normal statistic that has the power of one comparison on all the targets."""
    return max(0.0, z_of_power(LEVEL, assumed, targets) - float(special.ndtri(LEVEL / 2)))


def z_of_power(level: float, assumed: Assumptions, targets: int) -> float:
    """Give the normal quantile of the power of one comparison, at a two-sided level."""
    return float(special.ndtri(np.clip(_at(level, assumed, differences(assumed), targets), 1e-15, 1 - 1e-15)))


def _fixed(level: float, assumed: Assumptions, targets: int) -> float:
    """Give the power of a single look, at which all pairs together have this level."""
    found, levels = differences(assumed), level / (assumed.pairs - np.arange(assumed.systems - 1))
    # With many systems, Holm's thresholds lie so close together that those between the ends are interpolated.
    worked = levels if len(levels) <= MOST_STEPS else levels[[0, -1]]
    steps = np.interp(levels, worked, [_at(each, assumed, found, targets) for each in worked])
    return float(steps[0]) if assumed.systems == 2 else _after_holm(steps)


def _at(level: float, assumed: Assumptions, found: Differences, drawn: int) -> float:
    """Give the power of one comparison, at a two-sided level."""
    targets = assumed.compared(drawn)
    neighbours = (assumed.targets_per_picture - 1) * targets / drawn
    if (pictures := targets / (1 + neighbours)) < 2:
        return 0.0
    # Targets in one picture resemble each other, and so are worth fewer that stand alone.
    inflation = 1 + neighbours * min(1, found.of_pictures / max(found.variance, 1e-12))
    worth, verdicts = round(targets / inflation), assumed.planned.verdicts
    slope = steepest_slope(assumed.quorum, assumed.judgments) if verdicts else 1
    step = (1 + assumed.planned.choices) / (verdicts or assumed.judgments)
    critical = float(special.stdtrit(pictures - 1, 1 - level / 2))
    crowd = _crowd(assumed, drawn)
    of_workers = _of_workers(level, assumed, found, targets, crowd)
    rest = (critical * step / targets) ** 2 + slope**2 * of_workers
    if assumed.planned.is_binary:
        return power_of_shares(found, worth, critical, rest, _drift(found, targets))
    if assumed.planned.choices:
        # A worker's taste is in all their choices, so it moves the gap by more than single targets show.
        apart = 1 - assumed.shared
        tastes = found.of_tastes * apart * max(0, apart * targets / crowd - 1 / assumed.judgments)
        return power_of_means(found, worth, critical, rest, -tastes / inflation)
    # A worker's leaning falls on both systems alike, and so cancels from the gap though not from its margin.
    cancelled = 2 * (1 - assumed.shared) * found.of_workers / assumed.judgments * targets / drawn
    return power_of_means(found, worth, critical, rest, min(cancelled, found.variance / 2) / inflation)


def _of_workers(level: float, assumed: Assumptions, found: Differences, targets: int, crowd: float) -> Floats:
    """Give equally likely values of the workers' part of the squared margin, before the quorum's slope."""
    judgments = 2 * assumed.judgments * targets * (1 - assumed.shared)
    workers = max(2, min(crowd, judgments))
    each, unit = judgments / workers, (assumed.judgments * targets) ** -2
    by_meeting = judgments * found.of_votes * unit
    # A worker gets the two systems evenly, to within one stimulus, so little of their skill is left.
    own = (
        each * (found.of_votes - found.of_workers) + found.of_workers / 2 + (each / 2) ** 2 * found.of_tastes
    )
    by_worker = workers * own * unit * special.chdtri(workers - 1, QUANTILES) / (workers - 1)
    t, z = special.stdtrit(workers - 1, 1 - level / 2), special.ndtri(1 - level / 2)
    return np.asarray(np.maximum(0, t * (t * by_worker - z * by_meeting)))


def _drift(found: Differences, targets: int) -> Floats:
    """Say how far the gap is from its mean at each value of the workers' part.

    A crowd that is further from the ceiling both sees a wider gap and disagrees more about it.
    """
    correlation = COUPLING * math.sqrt(found.of_tastes / max(found.of_votes, 1e-12))
    return np.asarray(-special.ndtri(QUANTILES) * correlation * math.sqrt(max(0, found.variance) / targets))


def _crowd(assumed: Assumptions, targets: int) -> float:
    """Say how many workers there are in effect, where one with a short share counts for less."""
    judgments = effort(assumed, targets).judgments
    most = min(assumed.batch * assumed.assignments_per_worker, assumed.pictures(targets))
    whole, rest = divmod(judgments, most)
    return max(assumed.on_a_target * assumed.judgments, judgments**2 / max(1, whole * most**2 + rest**2))


def power_of_shares(found: Differences, targets: int, critical: float, rest: Floats, drift: Floats) -> float:
    """Give the power for outcomes of 0 or 1, summed exactly over how many targets the systems disagree on.

    A gap is clear if its square is over `critical`² times its variance plus `rest`. That has several equally
    likely values, each with its `drift` of the gap.
    """
    share = found.discordant
    if share <= 0:
        return 0.0
    reach = 6 * math.sqrt(targets * share * (1 - share)) + 6
    n = np.arange(max(0, int(targets * share - reach)), min(targets, int(targets * share + reach)) + 1)
    weights = np.exp(
        special.gammaln(targets + 1)
        - special.gammaln(n + 1)
        - special.gammaln(targets - n + 1)
        + special.xlogy(n, share)
        + special.xlog1py(targets - n, -share)
    )
    # With a lead of k targets in n, the variance is (n - k² / targets) / (targets (targets - 1)).
    ratio = critical**2 / (targets - 1)
    lead = np.sqrt((ratio * n * targets + rest[:, None] * targets**2) / (1 + ratio))
    most_lost = np.ceil((n - lead) / 2).astype(int) - 1
    losing = np.clip((1 - (found.mean + drift[:, None]) / share) / 2, 0, 1)
    clear = np.where(most_lost >= 0, special.bdtr(np.maximum(most_lost, 0), n, losing), 0)
    return min(1.0, float(clear.mean(axis=0) @ weights))


def power_of_means(
    found: Differences, targets: int, critical: float, rest: Floats, cancelled: float = 0
) -> float:
    """Give the power for normal differences, whose mean is free of the part `cancelled` of their variance."""
    variance = max(found.variance, 1e-12) / targets
    estimated = variance * special.chdtri(targets - 1, QUANTILES) / (targets - 1)
    margins = np.sqrt(critical**2 * estimated + rest[:, None])
    return float(special.ndtr((found.mean - margins) / math.sqrt(variance - cancelled / targets)).mean())


def _after_holm(steps: Floats) -> float:
    """Give the overall power, from that at each of Holm's thresholds in turn.

    One system leads and the rest are level, so its other wins can ease the threshold.
    """
    ranked, needed = _wins(len(steps) + 1), -special.ndtri(steps)
    eased = np.logical_and.accumulate(ranked >= needed, axis=1) & (ranked < needed[0])
    return min(1.0, float(steps[0] + eased.mean()))


@lru_cache(maxsize=32)
def _wins(systems: int) -> Floats:
    """Draw normal statistics of the leader's comparisons, best first. They share the leader's luck."""
    means = np.random.default_rng(0).normal(size=(HOLM_DRAWS, systems))
    return -np.sort((means[:, 1:] - means[:, :1]) / math.sqrt(2), axis=1)
