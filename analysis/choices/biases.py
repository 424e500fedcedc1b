"""How far choices follow the order in which the two texts were shown, and their length."""

import pandas as pd

from analysis.choices import PREFERENCE, TIE
from analysis.length import length_lead
from analysis.stats.intervals import crowd_interval
from analysis.studies.measures import Row, mean

BIASES = {"side_bias": "The one shown first", "length_bias": "The longer one"}


def biases(rows: pd.DataFrame, level: float) -> dict[str, Row]:
    """Give the share of wins that went to the first text, and to the longer where that is known.

    It is known from the columns `text` and `other_text`, or from `length_lead`.
    """
    won = rows[rows[PREFERENCE.column] > TIE].drop_duplicates(["stimulus", "worker"])
    found = {"side_bias": _share(won, won["is_first"], level)}
    if "other_text" in won:
        won = won.assign(length_lead=list(map(length_lead, won["text"], won["other_text"])))
    if "length_lead" in won:
        won = won[won["length_lead"].abs() > 0]
        found["length_bias"] = _share(won, won["length_lead"] > 0, level)
    return found


def _share(rows: pd.DataFrame, holds: "pd.Series[bool]", level: float) -> Row:
    values = holds.to_numpy(dtype=float)
    interval = crowd_interval(values, rows["image_id"], rows["worker"], (0, 1), level)
    return {"n": len(values), "share": mean(values), "interval": interval}
