"""Estimating the time that a study or game has left."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.utils import timezone

RECENT = timedelta(minutes=30)
FEWEST_FOR_PACE = 10


def time_for(lacking: int, recent: Sequence[datetime]) -> timedelta | None:
    """How long so many more take, at the pace since the first of `recent`. None if there are too few."""
    if len(recent) < FEWEST_FOR_PACE:
        return None
    return (timezone.now() - min(recent)) * lacking / (len(recent) - 1)
