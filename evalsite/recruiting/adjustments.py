"""Following a reward that was raised on the service's own site, which also reaches those already paid."""

from django.db.models import Sum
from django.utils import timezone

from evalsite.audit.log import record
from evalsite.recruiting import budget
from evalsite.recruiting.models import Entry, Posting
from evalsite.recruiting.services import service_of
from evalsite.recruiting.services.base import Terms
from evalsite.storage.database import writing
from marketplace.money import to_cents

ACTOR = "the service"


def read_back(posting: Posting) -> None:
    """Read the reward from the service now, as it is often raised once a posting is no longer synced."""
    if terms := service_of(posting).terms():
        with writing():
            follow(budget.locked(posting), terms)


def follow(posting: Posting, terms: Terms) -> None:
    """Store the terms, and enter what the service has added to earlier rewards. Callers hold the lock."""
    if terms.reward != posting.reward:
        record(posting.subject.name, f"The reward on {posting.service} is now {terms.reward}.", ACTOR)
    reward, fee = to_cents(terms.reward), to_cents(terms.fee_each)
    posting.reward_cents, posting.allowed = reward, terms.minutes_allowed
    posting.save(update_fields=["reward_cents", "allowed"])
    approved = posting.entries.filter(kind=Entry.Kind.APPROVE, state=Entry.State.DONE).values("submission")
    for row in approved.annotate(paid=Sum("amount_cents"), fees=Sum("fee_cents")).filter(paid__lt=reward):
        posting.entries.create(
            key=f"adjust:{row['submission']}:{reward}",
            kind=Entry.Kind.APPROVE,
            submission_id=row["submission"],
            amount_cents=reward - row["paid"],
            fee_cents=max(0, fee - row["fees"]),
            reason="The reward was raised.",
            actor=ACTOR,
            state=Entry.State.DONE,
            done_at=timezone.now(),
        )
