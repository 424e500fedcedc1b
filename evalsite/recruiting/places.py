"""Keeping as many places on offer as are needed, and no more."""

from django.db.models import Q

from evalsite.database import writing
from evalsite.recruiting import budget, ledger, subjects
from evalsite.recruiting.models import Entry, Posting, Submission
from evalsite.recruiting.services.base import Quote, Service
from evalsite.studies.models import Study

Kind, Status = Entry.Kind, Submission.Status
SYNC = "sync"


def is_changing(posting: Posting) -> bool:
    return posting.entries.filter(submission=None, state__in=ledger.OPEN).exists()


def add_places(posting: Posting, places: int, quote: Quote, actor: str) -> Entry | None:
    total = budget.places_of(posting) + places
    kind, key = (Kind.PUBLISH, "publish") if total == places else (Kind.EXTEND, f"extend:{total}")
    cost = {"amount": places * posting.reward, "fee": places * quote.fee_each}
    return ledger.plan(posting, key, kind, actor, places=places, **cost)


def lacking(posting: Posting, service: Service) -> int:
    """Places to add. It errs low: somebody who has finished but not submitted counts as yet to come."""
    using = [Status.SUBMITTED, Status.APPROVED, *([Status.REJECTED] if service.keeps_rejected_places else [])]
    used = posting.submissions.filter(status__in=using)
    to_come, needs = budget.places_of(posting) - used.count(), []
    if posting.wanted is not None:
        linked = Q(visit__participant__excluded=False) | Q(visit__player__excluded=False)
        counting = used.filter(linked | Q(visit__counts=True))
        needs.append(posting.wanted - counting.exclude(visit__finished_at=None).count())
    if posting.study:
        needs.append(subjects.workers_needed(posting.study))
    return max(0, min(needs) - to_come)


def adjust(posting: Posting, service: Service) -> str | None:
    """Plan the one change of listing or places that is due. Returns what the budget does not allow."""
    if posting.entries.filter(kind=Kind.STOP, state__in=ledger.OPEN).exists():
        return None
    if posting.stopped:
        # A full Prolific study takes no stop, and is listed again when somebody gives a place back.
        if posting.listed:
            _change_listing(posting, Kind.STOP)
        return None
    if posting.subject.state == Study.State.CLOSED:
        stop(posting, SYNC)
        return None
    room = subjects.has_room(posting.subject)
    short = lacking(posting, service) if room and not is_changing(posting) else 0
    if short:
        quote = service.quote(short)
        places = min(short, int(budget.spending_of(posting).left // (posting.reward + quote.fee_each)))
        if places > 0:
            add_places(posting, places, quote if places == short else service.quote(places), SYNC)
            short -= places
    if (room and posting.paused and not is_changing(posting)) or (not room and posting.listed):
        _change_listing(posting, Kind.RESUME if room else Kind.PAUSE)
    return f"Places still needed: {short}, but the budget does not cover them." if short else None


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
    """Lift a pause that was not ours, on a person's word."""
    Posting.objects.filter(pk=posting.pk).update(halt="")
