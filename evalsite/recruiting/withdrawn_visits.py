"""Erasing a crowd service's id of somebody who withdraws, while keeping all that their pay depends on."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Q, QuerySet, TextField, Value
from django.db.models.functions import Replace
from pydantic import AwareDatetime, BaseModel, Field

from analysis.erasure import PLACEHOLDER
from evalsite.crowd.models import Member
from evalsite.crowd.tokens import mark_of, new_code
from evalsite.recruiting import budget, visits
from evalsite.recruiting.models import Posting, Submission, Visit

DIGEST = "^[0-9a-f]{64}$"


class VisitNote(BaseModel):
    """A visit as a withdrawal's record has it. Its posting and its submission are named by digests."""

    posting: str = Field(pattern=DIGEST)
    identity: str = Field(pattern=DIGEST)
    submission: str | None = Field(pattern=DIGEST)
    arrived_at: AwareDatetime
    finished_at: AwareDatetime | None = None
    doubt: str = ""


def other_sittings(member: Member) -> list[Member]:
    """Find the same person's other turns at this study or game, such as one whose task they returned."""
    visit = getattr(member, "visit", None)
    return [each.member for each in _other_visits(visit) if each.member] if visit else []


def _other_visits(visit: Visit) -> QuerySet[Visit]:
    """Find a confirmed visit's fellows. Others have none, so a borrowed id cannot end its owner's part."""
    if not (visit.confirmed and visit.person):
        return Visit.objects.none()
    theirs = Visit.objects.filter(person=visit.person, posting__in=visit.posting.subject.postings.all())
    return theirs.exclude(pk=visit.pk).order_by("pk")


def notes_on(member: Member) -> list[dict[str, Any]]:
    """Describe the member's visit, and the same person's visits that found no work."""
    if (visit := getattr(member, "visit", None)) is None:
        return []
    visits.note_finishes(visit.posting)
    visit.refresh_from_db()
    theirs = [visit, *_other_visits(visit).filter(participant=None, player=None)]
    return [_note(each).model_dump(mode="json") for each in theirs]


def _note(visit: Visit) -> VisitNote:
    submission = _submission_of(visit)
    return VisitNote(
        posting=mark_of(visit.posting.key),
        identity=visit.identity,
        submission=submission and mark_of(visit.posting.key, submission.remote_id),
        arrived_at=visit.arrived_at,
        finished_at=visit.finished_at,
        doubt=visits.doubt_about_pay(visit) or "",
    )


def _submission_of(visit: Visit) -> Submission | None:
    """Find the visit's submission, even one that was stored before the worker came and is not matched."""
    for each in visit.posting.submissions.filter(Q(visit=visit) | Q(visit=None)):
        if (
            each.visit_id
            or visits.identity_of(visit.posting, each.worker_id, each.remote_id) == visit.identity
        ):
            return each
    return None


def forget(notes: Iterable[dict[str, Any]], *, erase: bool) -> None:
    """Erase the worker's id from these visits' submissions, and keep any sync from storing it again."""
    for note in map(VisitNote.model_validate, notes):
        for posting in Posting.objects.all():
            if mark_of(posting.key) == note.posting:
                _forget_visit(budget.locked(posting), note, erase)
                _forget_submission(posting, note)


def _forget_visit(posting: Posting, note: VisitNote, erase: bool) -> None:
    """Mark the visit as withdrawn. A missing one is made, as a sync stores the id of whoever has none."""
    visit = posting.visits.filter(identity=note.identity).first()
    if visit is None and not posting.endpoint:
        return
    visit = visit or Visit(
        posting=posting, identity=note.identity, code=new_code(), arrived_at=note.arrived_at
    )
    visit.withdrawn, visit.person, visit.finished_at = True, "", visit.finished_at or note.finished_at
    if member := visit.member:
        visit.code = member.latest_code()
        # Otherwise the answers stay linked until the service has said whether they may count.
        if erase or (visit.confirmed and visit.finished_at) or not posting.endpoint:
            visits.unlink(visit, counts=not erase)
    visit.doubt = note.doubt
    visit.save()


def _forget_submission(posting: Posting, note: VisitNote) -> None:
    for key, remote_id, worker in posting.submissions.values_list("pk", "remote_id", "worker_id"):
        if worker and mark_of(posting.key, remote_id) == note.submission:
            Submission.objects.filter(pk=key).update(worker_id="")
            # A service's refusal can quote the id.
            posting.entries.filter(error__contains=worker).update(error=_without(worker, "error"))
            Posting.objects.filter(pk=posting.pk).update(problem=_without(worker, "problem"))


def _without(worker: str, column: str) -> Replace:
    return Replace(column, Value(worker), Value(PLACEHOLDER), output_field=TextField())
