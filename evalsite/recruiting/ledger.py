"""Getting each entry done exactly once, whatever happens to the process, the network or the service.

An entry is marked uncertain before its call, and only an answer or the service's own records clear that.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.db.models import F
from django.utils import timezone

from analysis.messages import message_of
from evalsite.audit.log import record
from evalsite.backups.payment_hold import require_reconciled
from evalsite.recruiting import budget
from evalsite.recruiting.log_lines import described
from evalsite.recruiting.models import Entry, Posting, Submission
from evalsite.recruiting.services.base import Service
from evalsite.storage.database import writing
from marketplace.errors import Busy, Refused, ServiceError
from marketplace.money import ZERO, to_cents

Kind, State = Entry.Kind, Entry.State
OPEN = (State.PLANNED, State.UNCERTAIN)

SETTLING = timedelta(hours=1)
"""By then a service shows whatever it has done."""

UNSEEN = "The service does not show it yet. It is not sent again while that could double it."


def plan(
    posting: Posting,
    key: str,
    kind: Entry.Kind,
    actor: str,
    *,
    amount: Decimal = ZERO,
    fee: Decimal = ZERO,
    **more: Any,
) -> Entry | None:
    """Write an intent, within the budget. None if the ledger has it already, unless it had failed."""
    with within_budget(posting) as locked:
        return note(locked, key, kind, actor, amount, fee, **more)


@contextmanager
def within_budget(posting: Posting) -> Iterator[Posting]:
    """Lock the posting, and check its budget once: that sums the whole ledger while answers wait."""
    with writing():
        locked = budget.locked(posting)
        before = budget.spending_of(locked)
        yield locked
        budget.require_room(locked, before)


def note(
    posting: Posting, key: str, kind: Entry.Kind, actor: str, amount: Decimal, fee: Decimal, **more: Any
) -> Entry | None:
    """Write an intent as `plan` does, from inside `within_budget`."""
    if kind != Kind.STOP:
        require_reconciled(posting.pk)
    if budget.standing(posting).filter(key=key).exists():
        return None
    sums = {"amount_cents": to_cents(amount), "fee_cents": to_cents(fee)}
    fields = {"kind": kind, "actor": actor, "state": State.PLANNED, "error": "", **sums, **more}
    entry, _ = posting.entries.update_or_create(key=key, defaults=fields)
    record(posting.subject.name, described(entry, posting), actor)
    return entry


def carry_out(service: Service, still_ours: Callable[[], bool], kinds: Sequence[str] = Kind.values) -> None:
    """Send the open entries, in order within each lane. One that hangs holds up only its own lane."""
    posting, held_up = service.posting, set()
    for key in (
        posting.entries.filter(state__in=OPEN, kind__in=kinds).order_by("id").values_list("id", flat=True)
    ):
        if not still_ours():
            return
        entry = Entry.objects.select_related("submission").get(pk=key)
        entry.posting = posting
        if entry.state in OPEN and _lane(entry) not in held_up:
            try:
                _advance(service, entry)
            except ServiceError as error:
                _change(entry, error=message_of(error))
            if entry.state in OPEN:
                held_up.add(_lane(entry))


def _lane(entry: Entry) -> int | str:
    return entry.submission_id or ("places" if entry.kind in budget.PLACES else "listing")


def _advance(service: Service, entry: Entry) -> None:
    in_doubt, last_sent = entry.state == State.UNCERTAIN, entry.sent_at
    may_yet_show = in_doubt and last_sent is not None and timezone.now() < last_sent + SETTLING
    if in_doubt and service.happened(entry):
        finish(entry)
    elif entry.kind in (*budget.PLACES, Kind.RESUME) and service.posting.stopped:
        if not may_yet_show:
            _change(entry, state=State.FAILED, error="Stopped before it was done.")
    elif entry.kind in (*budget.PLACES, Kind.RESUME) and not _is_open(service.posting):
        # Each would list a paused study. Places wait for it, and a resumption is planned anew.
        if entry.kind == Kind.RESUME:
            _change(entry, state=State.FAILED, error="")
    elif in_doubt and not service.may_repeat(entry, timezone.now()):
        _change(entry, error=UNSEEN)
    elif _claim(entry):
        try:
            getattr(service, entry.kind)(entry)
        except (Busy, Refused) as error:
            # This attempt did nothing, which says nothing about an earlier one.
            _change(entry, state=State.UNCERTAIN if in_doubt else State.PLANNED, sent_at=last_sent)
            if isinstance(error, Refused) and service.happened(entry):
                finish(entry)
            elif isinstance(error, Refused) and not may_yet_show and not _must_persist(entry):
                _change(entry, state=State.FAILED, error=message_of(error))
            else:
                raise
        else:
            finish(entry)


def _is_open(posting: Posting) -> bool:
    subject = posting.subject
    return type(subject).objects.filter(pk=subject.pk, state=subject.State.OPEN).exists()


def _must_persist(entry: Entry) -> bool:
    """Say whether to try on after a refusal: work stays owed, and a posting must come down in the end."""
    if entry.kind == Kind.APPROVE:
        return entry.submission is not None and entry.submission.status == Submission.Status.SUBMITTED
    return entry.kind == Kind.STOP


def _claim(entry: Entry) -> bool:
    """Mark the entry as being sent, unless anybody has touched it since it was judged safe to send."""
    with writing():
        stored = Entry.objects.select_for_update().get(pk=entry.pk)
        if (stored.state, stored.attempt, stored.detail) != (entry.state, entry.attempt, entry.detail):
            return False
        entry.state, entry.attempt, entry.sent_at = State.UNCERTAIN, entry.attempt + 1, timezone.now()
        entry.first_sent_at = entry.first_sent_at or entry.sent_at
        entry.save(update_fields=["state", "attempt", "sent_at", "first_sent_at"])
    return True


def _change(entry: Entry, **fields: Any) -> None:
    with writing():
        if Entry.objects.filter(pk=entry.pk, attempt=entry.attempt, state__in=OPEN).update(**fields):
            vars(entry).update(fields)


def finish(entry: Entry) -> None:
    entry.state, entry.error, entry.done_at = State.DONE, "", timezone.now()
    decided = {Kind.APPROVE: Submission.Status.APPROVED, Kind.REJECT: Submission.Status.REJECTED}
    with writing():
        posting = Posting.objects.filter(pk=budget.locked(entry.posting).pk)
        entry.save(update_fields=["state", "error", "done_at", "fee_cents"])
        if entry.kind in decided:
            Submission.objects.filter(entries=entry).update(status=decided[Kind(entry.kind)])
        elif entry.submission_id is None:
            listed = entry.kind not in (Kind.PAUSE, Kind.STOP)
            posting.update(paused=entry.kind == Kind.PAUSE, listed=listed, in_progress=None)


def send_again(entry: Entry, actor: str) -> None:
    """Plan an uncertain entry anew, on a person's word that its attempt came to nothing."""
    with writing():
        record(entry.posting.subject.name, f"Sent the uncertain entry {entry.key} again.", actor)
        Entry.objects.filter(pk=entry.pk, state=State.UNCERTAIN, attempt=entry.attempt).update(
            state=State.PLANNED, attempt=F("attempt") + 1, actor=f"{entry.actor}; resent by {actor}"
        )
