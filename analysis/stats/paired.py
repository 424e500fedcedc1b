"""The classical tests of two systems on the same targets, kept for comparison with published work.

They take targets as independent and workers as given, so no verdict rests on them.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

# Means that are equal on paper can differ in their last bits, which a test would take for a real effect.
NOISE = 1e-12


class PairedT(NamedTuple):
    t: float
    p: float
    df: int


def _differences(a: ArrayLike, b: ArrayLike) -> NDArray[np.float64]:
    first, second = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    if first.ndim != 1 or first.shape != second.shape:
        raise ValueError(f"Paired values need two lists of one length, not {first.shape} and {second.shape}.")
    return np.where(np.abs(first - second) <= NOISE * np.abs(second), 0.0, first - second)


def paired_t(a: ArrayLike, b: ArrayLike) -> PairedT:
    """Run Student's test of a minus b. It is undefined for fewer than two pairs, or if no pair differs."""
    differences = _differences(a, b)
    n = len(differences)
    if n < 2:
        return PairedT(math.nan, math.nan, 0)
    mean, error = float(differences.mean()), float(differences.std(ddof=1)) / math.sqrt(n)
    t = mean * math.inf if error <= NOISE * abs(mean) else mean / error
    return PairedT(t, float(2 * special.stdtr(n - 1, -abs(t))), n - 1)


def mcnemar(only_a: int, only_b: int) -> float:
    """Give the exact p-value, from the numbers of targets on which only one system succeeded."""
    return min(1.0, 2 * float(special.bdtr(min(only_a, only_b), only_a + only_b, 0.5)))


def classical(a: NDArray[np.float64], b: NDArray[np.float64], *, binary: bool = False) -> dict[str, Any]:
    """Give the test that papers report, as keys of a comparison: McNemar's if `binary`, or else paired t."""
    found: dict[str, Any] = {"test": "mcnemar" if binary else "paired_t"}
    found |= dict.fromkeys(["only_a", "only_b", "t", "df", "p_classical"], math.nan)
    if not len(a):
        return found
    if binary:
        only_a, only_b = int((a > b).sum()), int((b > a).sum())
        return found | {"only_a": only_a, "only_b": only_b, "p_classical": mcnemar(only_a, only_b)}
    t, p, df = paired_t(a, b)
    if math.isinf(t):
        # Every target differs by the same amount, so t has no spread to go by, and would say p = 0 of two.
        return found | {"test": "sign", "p_classical": mcnemar(len(a), 0)}
    return found | {"t": t, "df": df, "p_classical": p}
