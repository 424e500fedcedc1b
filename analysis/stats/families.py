"""Holm's (1979) correction for making several comparisons, for their p-values and their intervals alike.

An undefined p-value still counts in its family, whose size must not depend on the data.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

LEVEL = 0.05


def holm(p_values: ArrayLike) -> NDArray[np.float64]:
    """Give the corrected p-values. An undefined one stays undefined."""
    p = np.asarray(p_values, dtype=float)
    # Not statsmodels' multipletests, which runs a full garbage collection on every call.
    known = np.nan_to_num(p, nan=1.0)
    order = np.argsort(known)
    adjusted = np.empty_like(known)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(known[order] * np.arange(len(p), 0, -1)))
    return np.where(np.isnan(p), np.nan, adjusted)


def holm_levels(p_values: ArrayLike, level: float = LEVEL) -> NDArray[np.float64]:
    """Give the level at which each interval leaves out 0 just when its corrected p is under `level`.

    A comparison that passes gets the threshold that it passed. The others all get the threshold of the first
    step that failed. Equal p-values get the stricter of their thresholds, so that order does not matter.
    """
    p = np.nan_to_num(np.asarray(p_values, dtype=float), nan=1.0)
    smaller = np.searchsorted(np.sort(p), p)
    return np.asarray(level / (len(p) - np.minimum(smaller, (holm(p) < level).sum())))
