"""Whether two studies' gaps between a pair of systems agree.

That one is significant and the other is not shows nothing, so the gaps themselves are compared. The margin of
their difference is the root of the sum of their squared margins, as for independent studies. Shared stimuli
make two gaps err in the same direction, so it is wider than it need be.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from scipy import special

from analysis.stats.families import LEVEL

AGREE, DISAGREE, UNKNOWN = "agree", "disagree", "cannot tell"


class Gap(NamedTuple):
    """One system minus another, as a study's own report gives it. What is undefined there is NaN."""

    n: int
    difference: float
    low: float
    high: float
    confidence: float
    p_holm: float

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Gap":
        return cls._make(math.nan if row.get(key) is None else row[key] for key in cls._fields)

    def reversed(self) -> "Gap":
        return self._replace(difference=-self.difference, low=-self.high, high=-self.low)

    @property
    def direction(self) -> int:
        """1 or -1 if the study found a difference, and otherwise 0."""
        return int(math.copysign(1, self.difference)) if self.p_holm < LEVEL else 0

    def margin(self, level: float) -> float:
        """Give the interval's longer arm, widened if its own level is laxer. It is never narrowed."""
        own = max(self.high - self.difference, self.difference - self.low)
        return own * max(1, float(special.ndtri(level / 2) / special.ndtri((1 - self.confidence) / 2)))


class Change(NamedTuple):
    """The second study's gap minus the first's."""

    difference: float
    low: float
    high: float
    confidence: float
    agreement: str


def change_between(first: Gap, second: Gap, pairs: int = 1) -> Change:
    """Compare two gaps, with Bonferroni's correction for so many `pairs`.

    They disagree if the interval leaves out 0. Otherwise they agree if both found the same system ahead.
    """
    level, change = LEVEL / pairs, second.difference - first.difference
    margin = math.hypot(first.margin(level), second.margin(level))
    agreement = (
        DISAGREE if abs(change) > margin else AGREE if first.direction * second.direction > 0 else UNKNOWN
    )
    return Change(change, change - margin, change + margin, 1 - level, agreement)
