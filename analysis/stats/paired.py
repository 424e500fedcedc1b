"""The classical tests of two systems on the same targets, kept for comparison with published work.

They take targets as independent and workers as given, so no verdict rests on them.
"""

import math
from typing import Any, Literal, NamedTuple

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
    return np.where(np.abs(first - second) <= NOISE * np.abs(second), 0.0, first - second)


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


def classical(a: NDArray[np.float64], b: NDArray[np.float64], *, binary: bool = False) -> dict[str, Any]:
    """The test that papers report, as keys of a comparison: McNemar's if `binary`, or else paired t."""
    found: dict[str, Any] = {"test": "mcnemar" if binary else "paired_t"}
    found |= dict.fromkeys(["only_a", "only_b", "t", "df", "p_classical"], math.nan)
    if not len(a):
        return found
    if binary:
        only_a, only_b = int((a > b).sum()), int((b > a).sum())
        return found | {"only_a": only_a, "only_b": only_b, "p_classical": mcnemar(only_a, only_b)}
    t, p, df, *_ = paired_t(a, b)
    if math.isinf(t):
        # Every target differs by the same amount, so t has no spread to go by, and would say p = 0 of two.
        return found | {"test": "sign", "p_classical": mcnemar(len(a), 0)}
    return found | {"t": t, "df": df, "p_classical": p}
