"""How long work takes."""

import math

SECONDS = {"locate": 10, "rate": 12, "rate-set": 35, "round": 35, "reading": 60}
"""Guesses at an unhurried pace, until a pilot says better."""


def minutes_with_reading(seconds: float) -> int:
    return math.ceil((seconds + SECONDS["reading"]) / 60)
