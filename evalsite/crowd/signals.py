"""What studies and games tell the packages above them."""

from typing import TypeVar

from django.db import models
from django.dispatch import Signal

Subject = TypeVar("Subject", bound=models.Model)

state_changed = Signal()
"""Sent with the `subject`, a study or a game, once its opening, pause or close is committed."""


def announced(subject: Subject) -> Subject:
    """Call this outside any transaction, since a receiver may wait for a crowd service."""
    state_changed.send(type(subject), subject=subject)
    return subject
