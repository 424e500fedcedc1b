"""How far raters agree beyond chance."""

import math
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

Level = Literal["nominal", "ordinal", "interval"]


def krippendorff_alpha(units: ArrayLike, values: ArrayLike, level: Level = "nominal") -> float:
    """Give Krippendorff's alpha, from one unit label and one value for each rating.

    Missing values and units rated once are ignored. Undefined if only one value remains.
    """
    rows, (columns, scale) = pd.factorize(np.asarray(units))[0], pd.factorize(np.asarray(values), sort=True)
    known = (rows >= 0) & (columns >= 0)
    shape = (rows.max(initial=-1) + 1, len(scale))
    cells = np.bincount(rows[known] * len(scale) + columns[known], minlength=math.prod(shape))
    counts = cells.reshape(shape).astype(float)
    counts = counts[counts.sum(axis=1) > 1]
    totals = counts.sum(axis=0)
    if np.count_nonzero(totals) < 2:
        return math.nan

    if level == "nominal":
        distance = 1 - np.eye(len(scale))
    else:
        # The ordinal distance is the interval one between mid-ranks.
        places = {"ordinal": totals.cumsum() - totals / 2, "interval": scale}[level]
        distance = np.subtract.outer(np.asarray(places, dtype=float), np.asarray(places, dtype=float)) ** 2
    observed = (((counts @ distance) * counts).sum(axis=1) / (counts.sum(axis=1) - 1)).sum()
    expected = totals @ distance @ totals / (totals.sum() - 1)
    return float(1 - observed / expected)
