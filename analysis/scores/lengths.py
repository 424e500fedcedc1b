"""The length of expressions in the form of a metric's scores, so that it gets intervals and tests too."""

from collections.abc import Sequence

import numpy as np

from analysis.erasure import PLACEHOLDER
from analysis.length import length_of
from analysis.scores.metric import Scores
from analysis.scores.ngrams import Floats

LENGTH = "length"


def length_scores(sets: Sequence[Sequence[str]]) -> Scores:
    """Pool words and expressions, so that the corpus score is the mean length of an expression."""
    lengths = [[length_of(text) for text in texts if text != PLACEHOLDER] for texts in sets]
    rows = np.array([(sum(own), len(own) or np.nan) for own in lengths], float).reshape(-1, 2)
    return Scores(_ratio(rows), rows, _ratio)


def _ratio(rows: Floats) -> Floats:
    return np.asarray(rows[..., 0] / rows[..., 1])
