"""Intervals for shares of independent targets."""

import math

from scipy import special

Interval = tuple[float, float]
UNDEFINED = (math.nan, math.nan)
Z95 = float(special.ndtri(0.975))


def wilson(successes: int, n: int, confidence: float = 0.95) -> Interval:
    """Wilson's (1927) score interval, without continuity correction."""
    if not 0 <= successes <= n:
        raise ValueError(f"There cannot be {successes} successes in {n} trials.")
    return score_interval(successes / n, n, float(special.ndtri((1 + confidence) / 2))) if n else UNDEFINED


def score_interval(share: float, n: float, z: float) -> Interval:
    """Wilson's formula, for any sample size and quantile."""
    centre = share + z * z / (2 * n)
    margin = z * math.sqrt(share * (1 - share) / n + z * z / (4 * n * n))
    lower, upper = ((centre + sign * margin) / (1 + z * z / n) for sign in (-1, 1))
    return 0.0 if share == 0 else lower, 1.0 if share == 1 else upper
