"""What studies and games tell the packages above them."""

from django.dispatch import Signal

state_changed = Signal()
"""Sent with the `subject`, a study or a game, once its opening, pause, stop or close is committed."""

look_due = Signal()
"""Sent with a `study` and a `look`. The reports answer with the trials that it rests on and its decision,
both of one moment, or with None if it is no longer due."""
