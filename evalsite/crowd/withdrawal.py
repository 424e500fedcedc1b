"""Logging that a worker or a player has withdrawn."""

from evalsite.audit.log import record
from evalsite.audit.models import Action

ACTOR = "withdrawal"
"""Whom the log names for all that a withdrawal does."""


def log_withdrawal(subject: str, name: str, *, erase: bool) -> None:
    """Tell the researcher. An erasure also takes the reason out of an exclusion, as it may quote the work."""
    if erase:
        exclusions = Action.objects.filter(subject=subject, text__startswith=f"Excluded {name}:")
        exclusions.update(text=f"Excluded {name}.")
        outcome = "had their work erased. Earlier backups and exports still hold it"
    else:
        outcome = "left their work with us"
    record(subject, f"{name} has withdrawn, and {outcome}.", ACTOR)
