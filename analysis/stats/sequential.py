"""Testing a comparison at several planned looks, so that a study can stop early at a known error rate.

A study's targets come in equal parts, and there is a look after each. A difference is declared by O'Brien
and Fleming's (1979) thresholds. Giving up is not counted on to hold the level, so a study that goes on all
the same is still valid. docs/methods/statistics.md#looks has the reasons.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from analysis.stats.families import LEVEL

Floats = NDArray[np.float64]
Outcome = Literal["difference", "futility", "continue"]

NODES, WEIGHTS = np.polynomial.legendre.leggauss(48)
OWN_LEVEL = 0.03
"""With looks, one system's own interval is taken at this level, so that it covers 95% wherever they stop."""
FAR_OUT = 6.0
"""Beyond this constant, the integral is lost in rounding, and the sum of the thresholds is as good."""


class Boundaries(NamedTuple):
    """The thresholds for p at each look. A study stores them when it opens."""

    difference: Sequence[float]
    """A pair differs if its p, after Holm's correction, is under this."""
    futility: Sequence[float]
    """A pair is given up if its p is over this. It is 1 at a look that cannot give up."""

    def outcome(self, look: int, p: ArrayLike, p_holm: ArrayLike) -> Outcome:
        """Decide on all the pairs at a look, counted from 1. The study goes on while any is undecided.

        An undefined p decides nothing. At the last look, whatever is not a difference is given up.
        """
        differs = np.asarray(p_holm, dtype=float) < self.difference[look - 1]
        hopeless = np.asarray(p, dtype=float) > self.futility[look - 1]
        if look < len(self.difference) and not (differs.size and (differs | hopeless).all()):
            return "continue"
        return "difference" if differs.any() else "futility"

    def repeated(self, look: int, p: ArrayLike) -> Floats:
        """Give `repeated_p`, which no rounding may put on the other side of the level than the threshold."""
        distinct, places = np.unique(np.asarray(p, dtype=float), return_inverse=True)
        found, passes = repeated_p(distinct, look, len(self.difference)), distinct < self.difference[look - 1]
        return np.where(passes, np.minimum(found, np.nextafter(LEVEL, 0)), np.maximum(found, LEVEL))[places]


class Chances(NamedTuple):
    """How likely one comparison is to end at each look, in each way."""

    ahead: Floats
    behind: Floats
    given_up: Floats

    @property
    def share_used(self) -> float:
        """The expected share of the parts that are judged."""
        ends = self.ahead + self.behind + self.given_up
        return float(ends @ np.arange(1, len(ends) + 1) / len(ends))


@cache
def boundaries(looks: int, level: float = LEVEL) -> Boundaries:
    """Work out the thresholds for so many looks, which together have this two-sided level."""
    from scipy.optimize import brentq

    shares = np.arange(1, looks + 1) / looks
    fixed = -special.ndtri(level / 2)
    constant = brentq(lambda c: _level_of(c, looks) - level, fixed - 0.01, fixed + 1, xtol=1e-10)
    # This curve passes through z = 0.2, 0.7 and 1.3 after 40%, 60% and 80% of the targets.
    weak = np.where(shares < 1, np.maximum(0, 1.25 * shares * (shares + 1) - 0.5), 0)
    difference, futility = (2 * special.ndtr(-z) for z in (constant / np.sqrt(shares), weak))
    return Boundaries(tuple(difference.tolist()) if looks > 1 else (level,), tuple(futility.tolist()))


def chances(rule: Boundaries, drift: float) -> Chances:
    """Follow one comparison through the looks. `drift` is the mean of its z once all parts are in."""
    looks = len(rule.difference)
    roots = np.sqrt(np.arange(1, looks + 1))
    outer, inner = (-special.ndtri(np.asarray(p) / 2) * roots for p in rule)
    inner[-1] = outer[-1]
    return _walk(outer, np.minimum(inner, outer), drift / roots[-1])


def repeated_p(p: ArrayLike, look: int, looks: int) -> Floats:
    """Turn plain p-values at a look into ones that allow for all the looks.

    Each is the lowest overall level whose threshold it would pass (Jennison and Turnbull's repeated p-value).
    So it is under 0.05 just when the plain one is under this look's threshold.
    """
    plain = np.asarray(p, dtype=float)
    constants = -special.ndtri(plain / 2) * math.sqrt(look / looks)
    levels = [_level_of(c, looks) if math.isfinite(c) else math.nan for c in constants.ravel()]
    return np.asarray(np.clip(np.reshape(levels, plain.shape), plain, 1))


def _level_of(constant: float, looks: int) -> float:
    """Give the chance, with no true gap, that |z| passes `constant` / sqrt(share of targets) at some look."""
    if constant > FAR_OUT:
        return float(2 * special.ndtr(-constant * np.sqrt(looks / np.arange(1, looks + 1))).sum())
    found = _walk(np.full(looks, constant * math.sqrt(looks)), np.zeros(looks), 0)
    return float(found.ahead.sum() + found.behind.sum())


def _walk(outer: Floats, inner: Floats, step: float) -> Chances:
    """Integrate a sum of normal steps that ends once its size is over `outer` or under `inner`."""
    places, mass, ends = np.zeros(1), np.ones(1), []
    for high, low in zip(outer, inner, strict=True):
        mean = places + step
        within = special.ndtr(low - mean) - special.ndtr(-low - mean)
        ends.append([mass @ special.ndtr(mean - high), mass @ special.ndtr(-high - mean), mass @ within])
        half = (high - low) / 2
        places = np.concatenate([side * (low + half * (NODES + 1)) for side in (-1, 1)])
        density = np.exp(-((places[:, None] - mean) ** 2) / 2) @ mass / math.sqrt(2 * math.pi)
        mass = density * half * np.tile(WEIGHTS, 2)
    return Chances(*np.array(ends).T)
