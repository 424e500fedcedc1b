"""Ledger entries that went wrong: saying whom they concern, and dismissing those that a person has seen."""

from collections.abc import Iterable

from django.db.models import F, QuerySet

from analysis.messages import Message
from evalsite.audit.log import record
from evalsite.crowd.models import Subject
from evalsite.recruiting import review
from evalsite.recruiting.models import Entry, Posting
from evalsite.storage.database import writing

Kind, State = Entry.Kind, Entry.State

NOUNS = {Kind.APPROVE: "The reward for", Kind.BONUS: "The bonus for", Kind.REJECT: "The rejection of"}
VERBS = {State.FAILED: "failed", State.PLANNED: "is held up", State.UNCERTAIN: "is uncertain"}
PARTLY = "It is confirmed, but not all of it went through. The problems below say what."


def troubled(postings: Iterable[Posting]) -> QuerySet[Entry]:
    """Find the entries with an error. A dismissal covers one attempt, so a later failure shows again."""
    entries = Entry.objects.filter(posting__in=postings).exclude(state=State.DONE).exclude(error="")
    shown = entries.exclude(
        state=State.FAILED, dismissed_attempt=F("attempt"), dismissed_attempt__isnull=False
    )
    return shown.select_related("submission__visit__participant", "submission__visit__player").order_by("id")


def troubles_in(subject: Subject) -> set[int]:
    """List the troubled entries' ids, which tell whether a step has added to them."""
    return set(troubled(subject.postings.all()).values_list("pk", flat=True))


def dismissible(postings: Iterable[Posting]) -> QuerySet[Entry]:
    """Find the failures. Any other troubled entry is still being tried, until it succeeds."""
    return troubled(postings).filter(state=State.FAILED)


def described(entry: Entry) -> str:
    what = f"The request to {entry.kind}"
    if entry.submission:
        what = f"{NOUNS[Kind(entry.kind)]} {review.label_of(entry.submission)}"
    return Message(f"{what} {VERBS[State(entry.state)]} (entry {entry.key}). ", entry.error)


def dismiss(entries: Iterable[Entry], actor: str) -> None:
    """End the notices of these failures. The ledger keeps them, and unpaid work stays undecided."""
    with writing():
        for entry in entries:
            Entry.objects.filter(pk=entry.pk).update(dismissed_attempt=entry.attempt)
            record(entry.posting.subject.name, f"Dismissed the failure of the entry {entry.key}.", actor)
