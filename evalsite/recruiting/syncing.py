"""Bringing our records and the service's into step. Any number of syncs may be started at any time."""

import logging
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from analysis.messages import Message, message_of
from evalsite.audit.log import acting_as
from evalsite.backups.keys import require_sites_key
from evalsite.backups.payment_hold import require_reconciled
from evalsite.crowd.subjects import kind_of
from evalsite.errors import InputError
from evalsite.recruiting import adjustments, budget, ledger, places, review, visits
from evalsite.recruiting.models import Entry, Posting, Submission, Visit
from evalsite.recruiting.services import service_of
from evalsite.recruiting.services.base import Snapshot, Work
from evalsite.storage.database import writing
from marketplace.errors import ServiceError
from marketplace.money import to_cents

Status = Submission.Status

LEASE = timedelta(minutes=3)
WATCHED = timedelta(days=3)
"""Longer than any assignment may take."""


def postings_to_sync() -> QuerySet[Posting]:
    awaited = review.undecided(Submission.objects.all())
    unsettled = Visit.objects.filter(Q(confirmed=False) | Q(finished_at=None))
    return Posting.objects.filter(
        Q(stopped=False)
        | ~Q(in_progress=0)
        | Q(pk__in=Entry.objects.filter(state__in=ledger.OPEN).values("posting"))
        | Q(pk__in=awaited.values("posting"))
        | Q(pk__in=unsettled.filter(arrived_at__gt=timezone.now() - WATCHED).values("posting"))
    )


def sync_all() -> None:
    for posting in postings_to_sync().order_by("id"):
        try:
            sync(posting)
        except Exception:
            # The other postings' workers must still be paid.
            logging.getLogger("django.recruiting").exception("Posting %d could not be synced", posting.pk)


def due_among(postings: Sequence[Posting]) -> list[Posting]:
    """Choose the postings to sync: the latest, and any earlier one that is not settled."""
    *earlier, latest = postings
    return [*postings_to_sync().filter(pk__in=[each.pk for each in earlier]), latest]


def sync(posting: Posting, seconds: float = math.inf) -> bool:
    """Sync a posting, or give False if another sync has it. What failed is left in `Posting.problem`.

    Entries that have not been begun within `seconds` wait for the next sync.
    """
    deadline = time.monotonic() + seconds
    with acting_as(places.SYNC), _lease(posting) as still_ours:
        if not still_ours():
            return False
        try:
            problems = _sync(posting.pk, still_ours, lambda: time.monotonic() < deadline and still_ours())
        except (ServiceError, InputError) as error:
            problems = [message_of(error)]
        with writing():
            Posting.objects.filter(pk=posting.pk).update(problem=Message(" ").join(filter(None, problems)))
    return True


@contextmanager
def _lease(posting: Posting) -> Iterator[Callable[[], bool]]:
    """Keep other syncs out, to spare the service double calls. Paying once rests on the ledger alone."""
    with writing():
        row = Posting.objects.filter(pk=posting.pk)
        free = row.filter(Q(busy_until=None) | Q(busy_until__lt=timezone.now()))
        taken = free.update(busy_until=timezone.now() + LEASE, turn=F("turn") + 1)
        ours = row.filter(turn=row.get().turn) if taken else row.none()

    def renew() -> bool:
        with writing():
            return bool(ours.update(busy_until=timezone.now() + LEASE))

    try:
        yield renew
    finally:
        with writing():
            ours.update(busy_until=None)


def _sync(key: int, still_ours: Callable[[], bool], may_send: Callable[[], bool]) -> list[str | None]:
    require_sites_key()
    require_reconciled(key)
    service = service_of(Posting.objects.get(pk=key))
    posting = service.posting
    ledger.carry_out(service, may_send)
    done = set(posting.entries.filter(submission=None, state=Entry.State.DONE).values_list("kind", flat=True))
    if Entry.Kind.PUBLISH not in done:
        if posting.stopped and not budget.places_of(posting):
            with writing():
                Posting.objects.filter(pk=key).update(in_progress=0)
        return []
    with writing():
        visits.note_finishes(budget.locked(posting))
    snapshot = service.sync()
    with writing():
        fresh = budget.locked(posting)
        if not still_ours():
            return []
        store(fresh, snapshot, is_down=Entry.Kind.STOP in done)
        visits.note_finishes(fresh)
        visits.vouch(fresh)
        kind_of(fresh.subject).settle(fresh.subject)
    problems = [kind_of(fresh.subject).decide(fresh.subject)]
    posting.refresh_from_db()
    planned = set(posting.entries.filter(state__in=ledger.OPEN).values_list("id", flat=True))
    problems.append(review.approve_finished(service) if posting.offer.review == "auto" else None)
    problems.append(review.paid_both_ways(posting))
    try:
        problems.append(places.adjust(posting, service))
    except (ServiceError, InputError) as error:
        problems.append(message_of(error))
    if posting.entries.filter(state__in=ledger.OPEN).exclude(pk__in=planned).exists():
        ledger.carry_out(service, may_send)
    return problems


def store(posting: Posting, snapshot: Snapshot, is_down: bool) -> None:
    if snapshot.terms:
        adjustments.follow(posting, snapshot.terms)
    known = {each.remote_id: each for each in posting.submissions.all()}
    came = {visit.identity: visit for visit in posting.visits.all()}
    recorded = set(
        posting.entries.filter(kind=Entry.Kind.APPROVE, state=Entry.State.DONE).values_list(
            "submission", flat=True
        )
    )
    for work in snapshot.work:
        submission = known.get(work.id) or Submission(posting=posting, remote_id=work.id)
        visit = came.get(visits.identity_of(posting, work.worker, work.id))
        facts = {
            "visit_id": visit and visit.pk,
            "worker_id": "" if visit and visit.withdrawn else work.worker,
            # A list can lag behind our own approval.
            "status": Status.APPROVED if submission.pk in recorded else work.status,
            "fee_cents": to_cents(work.fee),
            "started_at": work.started_at,
            "submitted_at": work.submitted_at,
        }
        if any(getattr(submission, name) != value for name, value in facts.items()):
            vars(submission).update(facts)
            submission.save()
        if work.status == Status.APPROVED and submission.pk not in recorded:
            _record_approval(posting, submission, work)
    # The money for unused places comes free only once nobody can take one.
    posting.in_progress = (
        None if posting.stopped and (snapshot.listed or not is_down) else snapshot.in_progress
    )
    posting.listed, posting.synced_at = snapshot.listed, timezone.now()
    posting.paused = snapshot.paused or (posting.paused and not snapshot.halt)
    posting.save(update_fields=["in_progress", "listed", "paused", "synced_at"])
    places.heed(posting, snapshot)


def _record_approval(posting: Posting, submission: Submission, work: Work) -> None:
    """Enter an approval that the service shows. It may be its own, or the researcher's on its site."""
    entry = submission.entries.filter(kind=Entry.Kind.APPROVE).first()
    if entry is None:
        key = f"pay:{submission.pk}"
        # A reward that is about to be made up by a bonus needs that no more.
        unsent = Q(state=Entry.State.FAILED) | Q(state=Entry.State.PLANNED)
        submission.entries.filter(unsent, key=key).update(
            key=f"dropped-{key}", state=Entry.State.FAILED, error="Approved on the service instead."
        )
        entry = posting.entries.create(
            key=f"also-{key}" if submission.entries.filter(key=key).exists() else key,
            kind=Entry.Kind.APPROVE,
            submission=submission,
            amount_cents=to_cents(posting.reward),
            fee_cents=to_cents(work.fee),
            actor=adjustments.ACTOR,
        )
    ledger.finish(entry)
