"""How much of a study with several looks is judged before it stops."""

import numpy as np
from scipy import special

from analysis.power.assumptions import Assumptions
from analysis.power.formulas import mean_z
from analysis.stats.sequential import Boundaries, boundaries, chances

STUDIES = 2000
MOST_COMPARISONS = 60
"""With more than these, hardly any study has them all decided before its last look."""


def shares_used(assumed: Assumptions, targets: int) -> tuple[float, float]:
    """Give the expected share of the targets that are judged: with the gap, and with none."""
    comparisons = assumed.pairs * assumed.splits
    if assumed.looks == 1 or comparisons > MOST_COMPARISONS:
        return 1, 1
    rule = boundaries(assumed.looks)
    with_gap, without = (
        chances(rule, z).share_used if comparisons == 1 else _until_all_decided(assumed, rule, z)
        for z in (mean_z(assumed, targets), 0)
    )
    return with_gap, without


def _until_all_decided(assumed: Assumptions, rule: Boundaries, z: float) -> float:
    """Draw normal statistics for studies in which one system leads, and find where each stops."""
    looks, (a, b) = assumed.looks, np.triu_indices(assumed.systems, 1)
    steps = np.random.default_rng(0).normal(size=(STUDIES, looks, assumed.splits, assumed.systems))
    steps[..., 0] += z * np.sqrt(2 / looks)
    means = steps.cumsum(axis=1) / np.sqrt(2 * np.arange(1, looks + 1))[:, None, None]
    p = np.sort(2 * special.ndtr(-np.abs(means[..., a] - means[..., b])))
    p_holm = np.maximum.accumulate(p * np.arange(assumed.pairs, 0, -1), axis=-1)
    difference, futility = (np.asarray(each)[:, None, None] for each in rule)
    ends = ((p_holm < difference) | (p > futility)).all(axis=(2, 3))
    ends[:, -1] = True
    return float((ends.argmax(axis=1) + 1).mean() / looks)
