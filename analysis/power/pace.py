"""How long work takes."""

import math

from analysis.tasks import Design, plan_of

READING_SECONDS = 60


def seconds_for(design: Design) -> float:
    """Guess the time of one judgment, or of one round of a game."""
    return plan_of(design).seconds()


def minutes_with_reading(seconds: float) -> int:
    return math.ceil((seconds + READING_SECONDS) / 60)
