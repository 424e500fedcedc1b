"""From assumptions about judgments to what a paired test sees: the targets' differences.

A judgment hits if a sum of normal effects is positive: the system's, the target's, the text's and the
worker's own. The last three have a variance of 1 together, and are integrated out on a grid.
"""

import math
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from analysis.power.assumptions import Assumptions

Floats = NDArray[np.float64]

GRID = np.linspace(-8, 8, 1601)
NODES = np.linspace(-5, 5, 101)
WEIGHTS = np.exp(-(NODES**2) / 2) / np.exp(-(NODES**2) / 2).sum()


class Differences(NamedTuple):
    mean: float
    variance: float
    of_votes: float = 0
    """The variance of a single judgment."""
    of_workers: float = 0
    """The part of that which comes from who made it."""
    of_tastes: float = 0
    """The variance, over workers, of the gap that they see. Skill counts for less near the ceiling."""
    of_pictures: float = 0
    """The covariance of the differences of two targets in one picture."""

    @property
    def discordant(self) -> float:
        """For task success: the share of targets on which just one system succeeds."""
        return min(1.0, max(self.mean, self.variance + self.mean**2))


class Curves(NamedTuple):
    """What to expect of a target's value, over GRID."""

    given_target: Floats
    mean: Floats
    square: Floats


def differences(assumed: Assumptions) -> Differences:
    if assumed.measured_sd is not None:
        # A pilot's judgments are taken to vary, beside their differences, as they do by default.
        usual = differences(replace(assumed, measured_sd=None, gap=0))
        variance = assumed.measured_sd**2
        return Differences(assumed.gap, variance, *(each * variance / usual.variance for each in usual[2:]))
    apart = 1 - assumed.shared
    if assumed.planned.choices:
        return _of_choices(assumed, apart)
    if not assumed.planned.hits:
        of_text = 1 if assumed.planned.verdicts else assumed.agreement
        own = of_text * (1 - assumed.correlation) + (1 - of_text) / assumed.judgments
        variance = 2 * apart * assumed.sd**2 * own + assumed.gap**2 * assumed.shared / apart
        of_pictures = 2 * (apart * assumed.sd) ** 2 * of_text * (1 - assumed.correlation) * assumed.likeness
        of_votes = assumed.sd**2
        return Differences(assumed.gap, variance, of_votes, of_votes * assumed.consistency, 0, of_pictures)
    curves, levels = _curves_of(assumed), _levels(assumed)
    of_target = math.sqrt(assumed.agreement * assumed.correlation) * NODES
    worse, better = (np.interp(level + of_target, GRID, curves.given_target) for level in levels)
    mean = apart * float((better - worse) @ WEIGHTS)
    square = apart * float(np.interp(levels, GRID, curves.square).sum() - 2 * (better * worse) @ WEIGHTS)
    of_votes = float(np.mean(special.ndtr(levels) * special.ndtr(-levels)))
    # How far each worker's chance of a hit is from the crowd's, with either system.
    leanings = special.ndtr(
        (levels[:, None] + math.sqrt(assumed.consistency) * NODES) / math.sqrt(1 - assumed.consistency)
    )
    leanings -= special.ndtr(levels)[:, None]
    of_workers, of_tastes = (leanings**2 @ WEIGHTS).mean(), (leanings[0] - leanings[1]) ** 2 @ WEIGHTS
    # To first order, what a system's texts have in common in a picture moves its rate along this slope.
    slopes = np.interp(levels, GRID, np.gradient(curves.mean, GRID))
    in_common = assumed.agreement * (1 - assumed.correlation) * assumed.likeness
    of_pictures = apart**2 * float(slopes @ slopes) * in_common
    return Differences(mean, square - mean**2, of_votes, float(of_workers), float(of_tastes), of_pictures)


def _of_choices(assumed: Assumptions, apart: float) -> Differences:
    """A choice counts 1, 0 or -1, and stands for a judgment of each system, with half of its variance."""
    single = 4 * assumed.sd**2 * max(0, 1 - (assumed.gap / apart) ** 2)
    own = assumed.agreement + (1 - assumed.agreement) / assumed.judgments
    variance = apart * single * own + assumed.gap**2 * assumed.shared / apart
    of_pictures = apart**2 * single * assumed.agreement * assumed.likeness
    tastes = single * assumed.consistency
    return Differences(assumed.gap, variance, single / 2, tastes / 2, tastes, of_pictures)


def largest_gap(assumed: Assumptions) -> float:
    """Give the widest possible gap. Shared stimuli cannot differ, and no rate can pass 0 or 1."""
    if not assumed.planned.is_share:
        return 8
    if assumed.measured_sd is not None or not assumed.planned.hits:
        return 1 - assumed.shared
    return 2 * min(assumed.rate, 1 - assumed.rate) * (1 - assumed.shared)


def success_rates(assumed: Assumptions) -> dict[str, list[float]]:
    """Give the rates of the worse and the better system, counted both ways."""
    levels, mean = _levels(assumed), _curves_of(assumed).mean
    same = _level_of(assumed, np.array([assumed.rate]))

    def overall(curve: Floats) -> list[float]:
        own, shared = np.interp(levels, GRID, curve), np.interp(same, GRID, curve)
        return [float(rate) for rate in (1 - assumed.shared) * own + assumed.shared * shared]

    return {"after_quorum": overall(mean), "per_judgment": overall(special.ndtr(GRID))}


def _levels(assumed: Assumptions) -> Floats:
    """Find the two systems' effects where their texts differ, which must carry the whole gap."""
    half = assumed.gap / (1 - assumed.shared) / 2
    return _level_of(assumed, np.array([assumed.rate - half, assumed.rate + half]))


def _level_of(assumed: Assumptions, rates: Floats) -> Floats:
    curve = special.ndtr(GRID) if assumed.per_judgment else _curves_of(assumed).mean
    return np.asarray(np.interp(rates, curve, GRID))


def _curves_of(assumed: Assumptions) -> Curves:
    quorum = assumed.quorum if assumed.planned.verdicts else None
    return _curves(assumed.judgments, quorum, assumed.agreement, assumed.correlation)


@lru_cache(maxsize=32)
def _curves(judgments: int, quorum: int | None, agreement: float, correlation: float) -> Curves:
    hit = special.ndtr(GRID / math.sqrt(1 - agreement))
    if quorum is None:
        value, square = hit, hit**2 + hit * (1 - hit) / judgments
    else:
        value = square = special.bdtrc(quorum - 1, judgments, hit)
    of_text, of_target = agreement * (1 - correlation), agreement * correlation
    given_target = _blurred(value, of_text)
    return Curves(
        given_target, _blurred(given_target, of_target), _blurred(_blurred(square, of_text), of_target)
    )


def _blurred(curve: Floats, variance: float) -> Floats:
    return np.asarray(np.interp(GRID[:, None] + math.sqrt(variance) * NODES, GRID, curve) @ WEIGHTS)
