"""Keeping as many places on offer as are needed, and no more."""

from django.db.models import Q, QuerySet

from evalsite.audit.log import record
from evalsite.crowd.models import Subject
from evalsite.crowd.subjects import kind_of
from evalsite.recruiting import budget, ledger, subjects
from evalsite.recruiting.models import Entry, Posting, Submission
from evalsite.recruiting.services import service_class
from evalsite.recruiting.services.base import OWN_PAUSE, Quote, Service, Snapshot
from evalsite.storage.database import writing

Kind, Status = Entry.Kind, Submission.Status
SYNC, ELSEWHERE = "sync", "the service's site"


def is_changing(posting: Posting) -> bool:
    return posting.entries.filter(submission=None, state__in=ledger.OPEN).exists()


def add_places(posting: Posting, places: int, quote: Quote, actor: str) -> Entry | None:
    total = budget.places_of(posting) + places
    kind, key = (Kind.PUBLISH, "publish") if total == places else (Kind.EXTEND, f"extend:{total}")
    cost = {"amount": places * posting.reward, "fee": places * quote.fee_each}
    return ledger.plan(posting, key, kind, actor, places=places, **cost)


def _used(posting: Posting) -> QuerySet[Submission]:
    kept = [Status.REJECTED] if service_class(posting.service).keeps_rejected_places else []
    return posting.submissions.filter(status__in=[Status.SUBMITTED, Status.APPROVED, *kept])


def to_come(posting: Posting) -> int:
    """Count the places that are free, or held by somebody who has not submitted."""
    return budget.places_of(posting) - _used(posting).count()


def lacking(posting: Posting) -> int:
    """Count the places to add, or if negative, how many more are on offer than are needed.

    It errs low: somebody who has finished but not submitted counts as yet to come.
    """
    needed = subjects.workers_needed(posting.subject)
    if need := subjects.need_on(posting):
        needed = min(needed, need.now)
    if posting.wanted is not None:
        linked = Q(visit__participant__excluded=False) | Q(visit__player__excluded=False)
        counting = _used(posting).filter(linked | Q(visit__counts=True)).exclude(visit__finished_at=None)
        needed = min(needed, posting.wanted - counting.count())
    return needed - to_come(posting)


def adjust(posting: Posting, service: Service) -> str | None:
    """Plan the one change of listing or places that is due. Returns what the budget does not allow."""
    if posting.stopped or posting.subject.state != Subject.State.OPEN:
        take_down(posting)
        return None
    short = lacking(posting)
    # While every place is needed, one that is given back should pass to the next worker at once.
    kind = kind_of(posting.subject)
    room = kind.has_free_work(posting.subject) or (short >= 0 and kind.awaits_leases(posting.subject))
    if posting.halt and room:
        return None
    short = max(0, short) if room and not is_changing(posting) else 0
    if short:
        quote = service.quote(short)
        places = min(short, int(budget.spending_of(posting).left // (posting.reward + quote.fee_each)))
        if places > 0:
            add_places(posting, places, quote if places == short else service.quote(places), SYNC)
            short -= places
    if (room and posting.paused and not is_changing(posting)) or (not room and posting.listed):
        _change_listing(posting, Kind.RESUME if room else Kind.PAUSE)
    return f"Places still needed: {short}, but the budget does not cover them." if short else None


def take_down(posting: Posting, actor: str = SYNC) -> None:
    """Plan the unlisting of a posting that is stopped, or whose study or game is not open."""
    if posting.entries.filter(kind=Kind.STOP, state__in=ledger.OPEN).exists():
        return
    if posting.stopped:
        # A full Prolific study takes no stop, and can come back when somebody gives a place back.
        if posting.listed:
            _change_listing(posting, Kind.STOP)
    elif posting.subject.state in (Subject.State.STOPPED, Subject.State.CLOSED):
        stop(posting, actor)
    elif posting.listed:
        _change_listing(posting, Kind.PAUSE, actor)


def heed(posting: Posting, snapshot: Snapshot) -> None:
    """Note what a person has done to the listing on the service's own site. Callers hold the lock."""
    if posting.stopped:
        return
    if snapshot.stopped_by_hand:
        stop(posting, ELSEWHERE)
    elif snapshot.halt != posting.halt:
        record(
            posting.subject.name,
            f"{'Paused' if snapshot.halt else 'Resumed'} on {posting.service}.",
            ELSEWHERE,
        )
        posting.halt = snapshot.halt
        posting.save(update_fields=["halt"])


def _change_listing(posting: Posting, kind: Entry.Kind, actor: str = SYNC) -> None:
    done = posting.entries.filter(kind=kind, state=Entry.State.DONE).count()
    ledger.plan(posting, f"{kind}:{done + 1}", kind, actor)


def stop(posting: Posting, actor: str) -> None:
    """Take it down for good. Those who hold a place can finish, and are paid."""
    with writing():
        posting = budget.locked(posting)
        unsent = posting.entries.filter(submission=None, state=Entry.State.PLANNED, first_sent_at=None)
        unsent.exclude(kind=Kind.STOP).update(state=Entry.State.FAILED, error="Stopped before it was sent.")
        was_published = budget.places_of(posting) > 0
        if not posting.stopped:
            posting.stopped, posting.in_progress = True, None if was_published else 0
            posting.save(update_fields=["stopped", "in_progress"])
            if was_published:
                _change_listing(posting, Kind.STOP, actor)


def resume(posting: Posting, actor: str) -> None:
    """Lift a pause that was not ours, on a person's word. The next sync lists it, if workers are needed."""
    with writing():
        posting = budget.locked(posting)
        if posting.halt and not posting.stopped:
            record(posting.subject.name, f"Lifted the pause on {posting.service}.", actor)
            Posting.objects.filter(pk=posting.pk).update(halt="", paused=True)
            posting.remember(**{OWN_PAUSE: True})
