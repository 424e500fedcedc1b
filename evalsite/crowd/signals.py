"""What studies and games tell the packages above them."""

from django.dispatch import Signal

state_changed = Signal()
"""Sent with the `subject`, a study or a game, once its opening, pause or close is committed."""
