"""Logging that a worker or a player has withdrawn, and erasing the frozen copies of their texts."""

from collections.abc import Collection

from evalsite.audit.log import record
from evalsite.audit.models import Action
from evalsite.corpus.withdrawal import Losses, Lost, datasets_of
from evalsite.crowd.changes import outdate_reviews
from evalsite.crowd.subjects import kinds

ACTOR = "withdrawal"
"""Whom the log names for all that a withdrawal does."""
MAKERS = {"model", "speaker"}
"""A system whose origin has one of these keys was generated here, and so is no copy."""


def log_withdrawal(subject: str, name: str, *, erase: bool) -> None:
    """Tell the researcher. An erasure also takes the reason out of an exclusion, as it may quote the work."""
    if erase:
        exclusions = Action.objects.filter(subject=subject, text__startswith=f"Excluded {name}:")
        exclusions.update(text=f"Excluded {name}.")
        outcome = "had their work erased. Earlier backups and exports still hold it"
    else:
        outcome = "left their work with us"
    record(subject, f"{name} has withdrawn, and {outcome}.", ACTOR)


def erase_frozen_copies(lost: Collection[Lost]) -> None:
    """Take these texts out of the studies and games of their datasets."""
    for dataset in datasets_of(lost):
        # A short text can be guessed from its mark.
        outdate_reviews(dataset)
        losses = Losses(dataset, lost)
        for kind in kinds():
            for subject in kind.model.objects.filter(dataset=dataset).order_by("pk"):
                kind.erase_texts(subject, losses)
