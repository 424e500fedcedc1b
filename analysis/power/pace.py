"""How long work takes."""

import math

from analysis.tasks import Design, plan_of

READING_SECONDS = 60
QUESTION_SECONDS, COMMENT_SECONDS = 5, 30
"""Guesses for a questionnaire: for a question with no `seconds` of its own, and for its comment box."""


def seconds_for(design: Design) -> float:
    """Guess the time of one judgment, or of one round of a game, with its share of any questionnaire."""
    closing = sum(each.get("seconds", QUESTION_SECONDS) for each in design.get("questionnaire", ()))
    closing += COMMENT_SECONDS * bool(design.get("comment"))
    share = closing and closing / sum(design[key] for key in ("practice", "batch", "checks"))
    return float(plan_of(design).seconds() + share)


def minutes_with_reading(seconds: float) -> int:
    return math.ceil(round(seconds + READING_SECONDS, 6) / 60)
