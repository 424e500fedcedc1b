"""How much of a study with several looks is judged before it stops."""

import numpy as np
from scipy import special

from analysis.power.assumptions import Assumptions
from analysis.power.formulas import mean_z, z_of_power
from analysis.stats.sequential import Boundaries, boundaries, chances

STUDIES = 2000
MOST_COMPARISONS = 60
"""With more than these, hardly any study has them all decided before its last look."""


def shares_used(assumed: Assumptions, targets: int) -> tuple[float, float]:
    """Give the expected share of the targets that are judged: with the gap, and with none."""
    comparisons = assumed.pairs * assumed.splits
    if assumed.looks == 1 or comparisons > MOST_COMPARISONS:
        return 1, 1
    rule, z = boundaries(assumed.looks), mean_z(assumed, targets)
    with_gap, without = (
        chances(each, mean).share_used if comparisons == 1 else _until_all_decided(assumed, each, mean)
        for each, mean in ((_as_met(rule, assumed, targets, z), z), (rule, 0))
    )
    return with_gap, without


def _as_met(rule: Boundaries, assumed: Assumptions, targets: int, z: float) -> Boundaries:
    """Give the thresholds that a normal statistic would pass as often as the report's test passes these.

    On the few pictures and workers of an early look, that test is the more cautious.
    """
    levels = []
    for look, level in enumerate(rule.difference, start=1):
        share = look / assumed.looks
        needed = z * share**0.5 - z_of_power(level, assumed, max(1, round(share * targets)))
        levels.append(min(level, float(2 * special.ndtr(-needed))))
    return rule._replace(difference=levels)


def _until_all_decided(assumed: Assumptions, rule: Boundaries, z: float) -> float:
    """Draw normal statistics for studies in which one system leads, and find where each stops."""
    looks, (a, b) = assumed.looks, np.triu_indices(assumed.systems, 1)
    steps = np.random.default_rng(0).normal(size=(STUDIES, looks, assumed.splits, assumed.systems))
    steps[..., 0] += z * np.sqrt(2 / looks)
    means = steps.cumsum(axis=1) / np.sqrt(2 * np.arange(1, looks + 1))[:, None, None]
    p = np.sort(2 * special.ndtr(-np.abs(means[..., a] - means[..., b])))
    p_holm = np.maximum.accumulate(p * np.arange(assumed.pairs, 0, -1), axis=-1)
    difference, futility = (np.asarray(each)[:, None, None] for each in rule)
    ends = np.asarray(((p_holm < difference) | (p > futility)).all(axis=(2, 3)))
    ends[:, -1] = True
    return float((ends.argmax(axis=1) + 1).mean() / looks)
