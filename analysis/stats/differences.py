"""The test of two systems on a crowd's judgments, and the interval that agrees with it.

Both come from one margin, which allows for the draw of pictures and of workers:

    h(level)² = tp² (Vp + (step / T)²) + slope² max(0, tw (tw Vw - z Vc))

The interval is the gap ± h, and p is the level at which h equals the gap.
docs/methods/statistics.md#comparisons explains each term.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from analysis.stats.clusters import Clusters, numbered
from analysis.stats.paired import NOISE

Floats = NDArray[np.float64]

SMALLEST_P = 1e-100
"""Further out, the quantiles of t overflow."""


class Difference(NamedTuple):
    """A gap and the terms of its margin. They are undefined with a single picture or a single worker."""

    gap: float = math.nan
    by_picture: float = math.nan
    """Vp + (step / T)². The second part keeps a few targets that happen to agree from looking certain."""
    picture_df: float = math.nan
    by_worker: float = math.nan
    """slope² Vw."""
    worker_df: float = math.nan
    by_meeting: float = math.nan
    """slope² Vc: what `by_worker` would be if a worker's judgments of different pictures were unrelated."""


class Crowd:
    """The picture and the worker of each judgment. `made` is false for a tie that nobody judged."""

    def __init__(
        self, pictures: ArrayLike, workers: ArrayLike, made: NDArray[np.bool_] | None = None
    ) -> None:
        self._made = slice(None) if made is None or made.all() else made
        self._picture, self._workers = numbered(pictures), Clusters(np.asarray(workers)[self._made])
        self._meetings = Clusters(self._picture[self._made] * len(self._workers) + self._workers.codes)

    @property
    def is_enough(self) -> bool:
        return bool(self._picture.any()) and len(self._workers) > 1

    def of_workers(self, influence: Floats) -> tuple[float, float, float]:
        """Give the last three terms of a `Difference`, from how far each judgment moves the estimate."""
        if not isinstance(self._made, slice):
            # Ties draw the estimate away from all workers alike, which is no difference between those.
            influence = influence[self._made] - influence[self._made].mean()
        by_meeting = float((self._meetings.sums(influence) ** 2).sum())
        return self._workers.variance(influence), self._workers.df, by_meeting

    def spread_of(self, influence: Floats, step: float) -> Difference:
        """Give the terms of any estimate's margin. `step` is how far one judgment can move it."""
        if not self.is_enough:
            return Difference()
        pictures = Clusters(self._picture)
        return Difference(0, pictures.variance(influence) + step**2, pictures.df, *self.of_workers(influence))


class Pairing:
    """The judgments of systems A and B on the targets that both have. Each array has an entry per judgment.

    A judgment of a stimulus that the two share is given twice, once for each, as is a choice between them.
    """

    def __init__(
        self,
        is_b: ArrayLike,
        targets: ArrayLike,
        pictures: ArrayLike,
        workers: ArrayLike,
        made: NDArray[np.bool_] | None = None,
    ) -> None:
        target, picture = numbered(targets), numbered(pictures)
        self.targets = int(target.max(initial=-1)) + 1
        self._side = np.asarray(is_b, dtype=int)
        self._stimulus = 2 * target + self._side
        self._judgments = np.bincount(self._stimulus)
        self._weights = (1 - 2 * self._side) / (self.targets * self._judgments[self._stimulus])
        of_target = np.zeros(self.targets, dtype=int)
        of_target[target] = picture
        self._pictures, self._crowd = Clusters(of_target), Crowd(picture, workers, made)

    def means(self, values: Floats) -> Floats:
        """Give each target's mean, in a column for A and one for B."""
        return np.asarray(np.bincount(self._stimulus, values) / self._judgments).reshape(-1, 2)

    def of_means(self, values: Floats) -> Difference:
        """Give A minus B, where a stimulus counts with the mean of its judgments."""
        return self._difference(values, values, 1, 2 * self.targets / max(1, len(values)))

    def of_choices(self, values: Floats) -> Difference:
        """Give A's share of wins minus B's. A choice that changes sides moves both of them."""
        return self._difference(values, values, 1, 4 * self.targets / max(1, len(values)))

    def of_quorum(self, outcomes: Floats, votes: Floats, slope: float) -> Difference:
        """Give A minus B, where a quorum of `votes` decided `outcomes`, by a rule of steepest `slope`."""
        return self._difference(outcomes, votes, slope, 1)

    def _difference(self, values: Floats, votes: Floats, slope: float, step: float) -> Difference:
        if not self.targets:
            return Difference()
        means = self.means(values)
        gaps = means[:, 0] - means[:, 1]
        mean = float(gaps.mean())
        gap = mean if abs(mean) > NOISE else 0.0
        if not self._crowd.is_enough:
            return Difference(gap)
        usual = (means if votes is values else self.means(votes)).mean(axis=0)
        influence = slope * self._weights * (votes - usual[self._side])
        return Difference(
            gap,
            self._pictures.variance((gaps - gap) / self.targets) + (step / self.targets) ** 2,
            self._pictures.df,
            *self._crowd.of_workers(influence),
        )


def margins(differences: Sequence[Difference], levels: ArrayLike) -> Floats:
    """Give half the width of each interval, at its two-sided level: 0.05 for a 95% interval."""
    return margin(np.asarray(levels, dtype=float), *_terms(differences)[1:])


def p_values(differences: Sequence[Difference]) -> Floats:
    """Find, for each difference, the level at which its interval just reaches 0."""
    gap, *terms = _terms(differences)
    size = np.abs(gap)
    # This is the answer wherever the workers add nothing to the margin, and a lower bound elsewhere.
    p = np.maximum(2 * special.stdtr(terms[1], -size / np.sqrt(terms[0])), SMALLEST_P)
    if (wider := margin(p, *terms) > size * (1 + 1e-9) + NOISE).any():
        # Slow to load, and not every report needs it.
        from scipy.optimize.elementwise import find_root

        given = tuple(each[wider] for each in (size, *terms))
        p[wider] = np.exp(find_root(_overshoot, (np.log(p[wider]), 0.0), args=given).x)
    return np.asarray(p)


def margin(level: Floats, *terms: Floats) -> Floats:
    """Apply the formula at the top to arrays of the five terms that follow the gap in a `Difference`."""
    by_picture, picture_df, by_worker, worker_df, by_meeting = terms
    tp, tw = -special.stdtrit(picture_df, level / 2), -special.stdtrit(worker_df, level / 2)
    of_workers = tw * (tw * by_worker + special.ndtri(level / 2) * by_meeting)
    return np.asarray(np.sqrt(tp**2 * by_picture + np.maximum(0, of_workers)))


def _overshoot(log_level: Floats, size: Floats, *terms: Floats) -> Floats:
    """Say how far the margin is over the gap, on a bounded scale so that a root is quick to find."""
    half = margin(np.exp(log_level), *terms)
    return np.asarray((half - size) / (half + size))


def _terms(differences: Sequence[Difference]) -> Floats:
    return np.array(differences, dtype=float).reshape(-1, len(Difference._fields)).T
