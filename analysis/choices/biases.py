"""How far choices follow the order in which the two texts were shown, and their length."""

import numpy as np
import pandas as pd

from analysis.choices import PREFERENCE, TIE
from analysis.erasure import PLACEHOLDER
from analysis.scores.tokens import spaced
from analysis.stats.intervals import crowd_interval
from analysis.studies.measures import Row, mean

BIASES = {"side_bias": "The one shown first", "length_bias": "The longer one"}


def biases(rows: pd.DataFrame, level: float) -> dict[str, Row]:
    """Give the share of wins that went to the first text, and to the longer if `rows` have `other_text`."""
    won = rows[rows[PREFERENCE.column] > TIE].drop_duplicates(["stimulus", "worker"])
    found = {"side_bias": _share(won, won["is_first"], level)}
    if "other_text" in won:
        won = won[won["text"].ne(PLACEHOLDER) & won["other_text"].ne(PLACEHOLDER)]
        own, other = (
            np.array([len(text.split()) for text in spaced(won[name].tolist())])
            for name in ("text", "other_text")
        )
        found["length_bias"] = _share(won[own != other], pd.Series(own > other)[own != other], level)
    return found


def _share(rows: pd.DataFrame, holds: "pd.Series[bool]", level: float) -> Row:
    values = holds.to_numpy(dtype=float)
    interval = crowd_interval(values, rows["image_id"], rows["worker"], (0, 1), level)
    return {"n": len(values), "share": mean(values), "interval": interval}
