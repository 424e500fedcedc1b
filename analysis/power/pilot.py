"""What a pilot says of the spread of two systems' differences. Its own gap is too noisy to plan for."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis.studies.cells import judged_in
from analysis.studies.measures import by_target
from analysis.tasks import results_of

FEWEST_TARGETS = 10
Z = 1.959964


class Spread(NamedTuple):
    targets: int
    sd: float
    interval: tuple[float, float]


def target_values(
    record: Any, name: str = "", *, is_question: bool = False, pair: Sequence[str] = ()
) -> pd.DataFrame:
    """Give the targets' values of a question, or of one of the task's measures as a share, by system.

    Of choices between systems, only those within the `pair` count.
    """
    rows, measures = judged_in(record)
    measure = next((each for each in measures if each.name == name), measures[0])
    rows = results_of(record.design).having(rows, measure)
    if pair and "opponent" in rows:
        rows = rows[rows["opponent"].isin(pair)]
    values = by_target(rows, measure.column, record.design["systems"])
    return values if is_question else values / measure.scale[1]


def shared_by(record: Any, pair: Sequence[str]) -> float:
    """Give the share of a study's targets on which the two have one stimulus."""
    both = record.stimuli[record.stimuli["system"].isin(pair)]
    if "opponent" in both:
        return float(both["side"][both["opponent"].isin(pair)].eq(0).mean())
    counts = both.groupby("ref_id")[["system", "stimulus"]].nunique()
    paired = counts[counts["system"] == len(pair)]
    return float(paired["stimulus"].eq(1).sum() / max(1, len(paired)))


def spread_of(differences: ArrayLike) -> Spread:
    """Estimate the SD, with a 95% interval on the log scale that allows for heavy tails (Bonett, 2006)."""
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
