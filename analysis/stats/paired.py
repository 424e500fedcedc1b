"""Tests of two systems on the same targets, and the correction for making several."""

import math
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

# Means that are equal on paper can differ in their last bits, which a test would take for a real effect.
NOISE = 1e-12


class PairedT(NamedTuple):
    t: float
    p: float
    df: int
    difference: float
    interval: tuple[float, float]


class SignedRank(NamedTuple):
    statistic: float
    p: float
    method: str


def _differences(a: ArrayLike, b: ArrayLike) -> NDArray[np.float64]:
    first, second = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    if first.ndim != 1 or first.shape != second.shape:
        raise ValueError(f"Paired values need two lists of one length, not {first.shape} and {second.shape}.")
    return np.where(np.isclose(first, second, rtol=NOISE, atol=0), 0.0, first - second)


def paired_t(a: ArrayLike, b: ArrayLike) -> PairedT:
    """Student's test of a minus b, with the 95% interval of that difference.

    Undefined for fewer than two pairs, or if no pair differs.
    """
    differences = _differences(a, b)
    n = len(differences)
    mean = float(differences.mean()) if n else math.nan
    if n < 2:
        return PairedT(math.nan, math.nan, 0, mean, (math.nan, math.nan))
    error = float(differences.std(ddof=1)) / math.sqrt(n)
    t = mean * math.inf if error <= NOISE * abs(mean) else mean / error
    margin = float(special.stdtrit(n - 1, 0.975)) * error
    return PairedT(t, float(2 * special.stdtr(n - 1, -abs(t))), n - 1, mean, (mean - margin, mean + margin))


def mcnemar(only_a: int, only_b: int) -> float:
    """The exact p-value, from the numbers of targets on which only one system succeeded."""
    return min(1.0, 2 * float(special.bdtr(min(only_a, only_b), only_a + only_b, 0.5)))


def wilcoxon(a: ArrayLike, b: ArrayLike, method: Literal["exact", "normal"] = "normal") -> SignedRank:
    """The signed-rank test, dropping equal pairs. The exact p-value assumes that no differences tie."""
    # Slow to load, and no report needs it.
    from scipy import stats

    differences = _differences(a, b)
    differences = differences[differences != 0]
    if not len(differences):
        return SignedRank(math.nan, math.nan, method)
    result = stats.wilcoxon(differences, method="exact" if method == "exact" else "approx")
    return SignedRank(float(result.statistic), float(result.pvalue), method)


def holm(p_values: ArrayLike) -> NDArray[np.float64]:
    """Holm's (1979) adjusted p-values.

    An undefined one stays undefined but still counts in the family, whose size must not depend on the data.
    """
    p = np.asarray(p_values, dtype=float)
    # Not statsmodels' multipletests, which runs a full garbage collection on every call.
    known = np.nan_to_num(p, nan=1.0)
    order = np.argsort(known)
    adjusted = np.empty_like(known)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(known[order] * np.arange(len(p), 0, -1)))
    return np.where(np.isnan(p), np.nan, adjusted)
