"""Bradley and Terry's (1952) model of choices: A is chosen over B with the odds exp(A's strength - B's)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

Floats = NDArray[np.float64]

MOST_STEPS, CLOSE_ENOUGH = 500, 1e-11


class BradleyTerry:
    """The maximum-likelihood fit. Each array has an entry per choice, and systems are numbered from 0.

    A score is 1 if `a` was chosen, 0 if `b` was, and 0.5 for a tie.
    """

    def __init__(self, a: ArrayLike, b: ArrayLike, scores: ArrayLike, systems: int) -> None:
        self._a, self._b = np.asarray(a, dtype=int), np.asarray(b, dtype=int)
        self._scores = np.asarray(scores, dtype=float)
        self._wins = np.zeros((systems, systems))
        np.add.at(self._wins, (self._a, self._b), self._scores)
        np.add.at(self._wins, (self._b, self._a), 1 - self._scores)
        self.exists = systems > 1 and _is_linked(self._wins)
        """False if some systems never lose to the others, even by half, since no strength is then enough."""
        self.strengths = self._fitted() if self.exists else np.full(systems, np.nan)
        """In log-odds, with a mean of 0."""

    @property
    def shares(self) -> Floats:
        """Each system's mean chance against the others. If all pairs met equally, it is its own share."""
        return np.asarray((_chances(self.strengths).sum(axis=1) - 0.5) / (len(self.strengths) - 1))

    @property
    def residuals(self) -> Floats:
        return np.asarray(self._scores - _chances(self.strengths)[self._a, self._b])

    def pulls(self, system: int) -> tuple[Floats, Floats]:
        """Say how far a unit of each choice's score moves this system's strength, and its share."""
        chances = _chances(self.strengths)
        covariance = self._covariance(chances)
        of_share = _laplacian(chances * chances.T)[system] @ covariance / (len(chances) - 1)
        return covariance[system, self._a] - covariance[system, self._b], of_share[self._a] - of_share[
            self._b
        ]

    def _covariance(self, chances: Floats) -> Floats:
        """Invert the information. Adding to all strengths changes nothing, so that direction is pinned."""
        information, pin = _laplacian((self._wins + self._wins.T) * chances * chances.T), 1 / len(chances)
        return np.asarray(np.linalg.inv(information + pin) - pin)

    def _fitted(self) -> Floats:
        """Take Newton's steps, shortened where they could overshoot."""
        strengths, met = np.zeros(len(self._wins)), self._wins + self._wins.T
        for _ in range(MOST_STEPS):
            chances = _chances(strengths)
            step = self._covariance(chances) @ (self._wins - met * chances).sum(axis=1)
            strengths += step / max(1, np.ptp(step))
            if np.ptp(step) < CLOSE_ENOUGH:
                break
        return np.asarray(strengths - strengths.mean())


def _chances(strengths: Floats) -> Floats:
    return np.asarray(special.expit(np.subtract.outer(strengths, strengths)))


def _laplacian(weights: Floats) -> Floats:
    return np.asarray(np.diag(weights.sum(axis=1)) - weights)


def _is_linked(wins: Floats) -> bool:
    """Say whether a chain of wins leads from every system to every other (Ford, 1957)."""
    reaches = (wins > 0) | np.eye(len(wins), dtype=bool)
    return bool(np.linalg.matrix_power(reaches, len(wins)).all())
