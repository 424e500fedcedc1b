"""What a pilot says of the spread of two systems' differences. Its own gap is too noisy to plan for."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis.games.record import GameRecord
from analysis.studies import Record, locate, rate_set
from analysis.studies.measures import by_target

FEWEST_TARGETS = 10
Z = 1.959964


class Spread(NamedTuple):
    targets: int
    sd: float
    interval: tuple[float, float]


def target_values(record: Record | GameRecord, measure: str, question: str = "") -> pd.DataFrame:
    """What the report's test of this measure is given: a row for each target, a column for each system."""
    if isinstance(record, GameRecord):
        rows = record.counted
        rows = rows.assign(hit=rows["outcome"] == "success", ref_id=rows["ann_id"])
        return by_target(rows, "hit", record.design["systems"])
    systems = record.design["systems"]
    if measure == "rating":
        return by_target(record.counted, f"rating_{question}", systems)
    if measure == "quality":
        return by_target(rate_set.judged(record), "quality", systems) / int(record.design["set_size"])
    return by_target(locate.judged(record), "success", systems)


def shared_by(record: Record | GameRecord, pair: Sequence[str]) -> float:
    """The share of targets on which the two have one stimulus. A game never shares them."""
    if isinstance(record, GameRecord):
        return 0.0
    both = record.stimuli[record.stimuli["system"].isin(pair)]
    return float(both.groupby("ref_id")["stimulus"].nunique().eq(1).mean())


def spread_of(differences: ArrayLike) -> Spread:
    """The SD, with a 95% interval on the log scale that allows for heavy tails, after Bonett (2006)."""
    values = np.asarray(differences, dtype=float)
    n = len(values)
    if n < FEWEST_TARGETS:
        raise ValueError(
            f"it has {n} targets fully judged for both, and at least {FEWEST_TARGETS} are needed"
        )
    variance, squares = float(values.var(ddof=1)), (values - values.mean()) ** 2
    if variance < 1e-12:
        raise ValueError(f"their difference is the same on all {n} targets, which says nothing of its spread")
    kurtosis, widening = n * float((squares**2).sum() / squares.sum() ** 2), n / (n - Z)
    margin = Z * widening * math.sqrt((kurtosis - (n - 3) / n) / (n - 1))
    low, high = (math.sqrt(widening * variance * math.exp(side * margin)) for side in (-1, 1))
    return Spread(n, math.sqrt(variance), (low, high))
