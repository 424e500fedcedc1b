"""The variance of an estimate whose observations come in groups that resemble each other."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray


def numbered(labels: ArrayLike) -> NDArray[np.intp]:
    """Give a number from 0 for each label, the same for equal ones."""
    given = np.asarray(labels)
    # Counting is several times quicker than hashing, where the labels are small numbers already.
    if given.dtype.kind == "i" and len(given) and 0 <= given.min() <= given.max() < 4 * len(given):
        return np.asarray(((np.bincount(given) > 0).cumsum() - 1)[given])
    return pd.factorize(given)[0]


class Clusters:
    """A grouping of observations, such as by picture or by worker, given as a label for each."""

    def __init__(self, labels: ArrayLike) -> None:
        self.codes = numbered(labels)
        self.shares = np.bincount(self.codes) / len(self.codes)

    def __len__(self) -> int:
        return len(self.shares)

    @property
    def df(self) -> float:
        """Degrees of freedom: one fewer than the groups, and fewer still as their sizes grow unequal."""
        return max(1.0, float(1 / (self.shares @ self.shares)) - 1)

    def sums(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(np.bincount(self.codes, values), dtype=float)

    def variance(self, influence: NDArray[np.float64]) -> float:
        """Give the bias-reduced sandwich estimate (CR2), from how far each observation moves the estimate."""
        return float((self.sums(influence) ** 2 / (1 - self.shares)).sum())
