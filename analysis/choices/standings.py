"""Each system's strength and share of wins, by a Bradley-Terry model."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.choices import PREFERENCE, TIE
from analysis.stats.bradley_terry import BradleyTerry, Floats
from analysis.stats.differences import Crowd, margins
from analysis.stats.intervals import UNDEFINED, Interval, score_interval, wilson
from analysis.studies.measures import Row
from analysis.studies.ranking import Estimate


def standings(rows: pd.DataFrame, systems: Sequence[str], level: float) -> dict[str, Row]:
    """Give each system's figures. Where the model has no fit, `preference` is the plain share of wins."""
    found = {name: _observed(rows[rows["system"] == name], level) for name in systems}
    met = pd.Index([name for name in systems if found[name]["n"]])
    a, b = (met.get_indexer(pd.Index(rows[name])) for name in ("system", "opponent"))
    choices = rows[a < b]
    model = BradleyTerry(a[a < b], b[a < b], choices[PREFERENCE.column], len(met))
    if not model.exists:
        return found
    crowd, residuals = _crowd_of(choices), model.residuals
    for place, name in enumerate(met):
        strength, share = float(model.strengths[place]), float(model.shares[place])
        of_strength, of_share = (_margin(crowd, pulls, residuals, level) for pulls in model.pulls(place))
        found[name] |= {"preference": share, "interval": _on_the_scale(share, of_share)}
        found[name] |= {
            "strength": strength,
            "strength_interval": (strength - of_strength, strength + of_strength),
        }
    return found


def estimates_in(found: dict[str, Row]) -> dict[str, Estimate]:
    return {name: Estimate(each["n"], each["preference"], each["interval"]) for name, each in found.items()}


def _observed(own: pd.DataFrame, level: float) -> Row:
    scores = own[PREFERENCE.column].to_numpy(dtype=float)
    share, interval = float(scores.mean()) if len(own) else math.nan, UNDEFINED
    if len(own):
        half = _margin(_crowd_of(own), np.full(len(own), 1 / len(own)), scores - share, level)
        pictures = own["image_id"].nunique()
        # If every choice went one way, assume the worst: that each picture told us only one thing.
        is_extreme = share in (0, 1) and not math.isnan(half)
        interval = (
            wilson(int(share) * pictures, pictures, 1 - level) if is_extreme else _on_the_scale(share, half)
        )
    return {
        "n": own["ref_id"].nunique(),
        "preference": share,
        "interval": interval,
        "strength": math.nan,
        "strength_interval": UNDEFINED,
    } | {key: int((scores == score).sum()) for key, score in (("wins", 1), ("ties", TIE), ("losses", 0))}


def _crowd_of(rows: pd.DataFrame) -> Crowd:
    workers = pd.factorize(rows["worker"])[0]
    return Crowd(pd.factorize(rows["image_id"])[0], workers, workers >= 0)


def _margin(crowd: Crowd, pulls: Floats, residuals: Floats, level: float) -> float:
    """Give the margin that a comparison would have. Its step is what one choice can move the estimate by."""
    return float(margins([crowd.spread_of(pulls * residuals, np.abs(pulls).max())], level)[0])


def _on_the_scale(share: float, half: float) -> Interval:
    """Give Wilson's interval at the sample size that this margin implies."""
    return UNDEFINED if math.isnan(half) else score_interval(share, share * (1 - share) / half**2, 1)
