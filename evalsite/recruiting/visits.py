"""Matching those who came with those whom the service reports, and trusting only the matches."""

from datetime import timedelta

from django.db.models import F, Q
from django.utils import timezone
from django.utils.crypto import salted_hmac

from evalsite.crowd.exclusions import exclude_member, reinstate_member
from evalsite.recruiting import subjects
from evalsite.recruiting.models import Posting, Submission, Visit
from evalsite.studies.models import Assignment

GRACE = timedelta(minutes=15)
"""How long after its deadline a submission may take to show up."""

LAPSED = (Submission.Status.TIMED_OUT, Submission.Status.RETURNED)

NEVER_CONFIRMED = "The crowd service has no submission from this worker."
RETURNED = "Returned the task on the crowd service."
UNFINISHED = "Timed out on the crowd service before finishing."
REPEAT = "A second sitting of the same worker."


def identity_of(posting: Posting, worker: str, assignment: str) -> str:
    """Hash both ids, since an assignment's passes to the next worker and a worker's is no secret."""
    return salted_hmac("visit", repr((posting.key, worker, assignment)), algorithm="sha256").hexdigest()


def place_of(posting: Posting, assignment: str) -> str:
    return salted_hmac("place", repr((posting.key, assignment)), algorithm="sha256").hexdigest()


def person_of(posting: Posting, worker: str) -> str:
    who = repr((posting.service, posting.endpoint, worker))
    return salted_hmac("person", who, algorithm="sha256").hexdigest() if worker else ""


def has_taken_part(posting: Posting, person: str, names: list[str], but: int | None = None) -> bool:
    """Look for a confirmed earlier visit. Others do not count, as somebody may have borrowed the id."""
    theirs = Q(posting__study__name__in=names) | Q(posting__game__name__in=names)
    earlier = Visit.objects.filter(theirs, person=person, confirmed=True, turned_away=False, set_aside=False)
    return bool(person) and earlier.exclude(pk__in=[but] if but else []).exists()


def came_earlier(posting: Posting, person: str) -> bool:
    """Say whether this person saw an extended study's pictures before its latest wave or this posting.

    Work that was returned or never confirmed counts too, since they would know the pictures all the same.
    """
    before = ~Q(posting=posting) | Q(arrived_at__lt=F("posting__study__waves__opened_at"))
    extended = Q(posting__study__name=posting.subject.name, posting__study__waves__isnull=False)
    return bool(person) and Visit.objects.filter(extended & before, person=person, turned_away=False).exists()


def at_work(posting: Posting) -> int:
    since = timezone.now() - timedelta(minutes=posting.minutes_allowed)
    return posting.visits.filter(finished_at=None, withdrawn=False, arrived_at__gt=since).count()


def note_finishes(posting: Posting) -> None:
    for finish in ("participant__assignments__finished_at", "player__finished_at"):
        done = posting.visits.filter(finished_at=None, withdrawn=False, **{f"{finish}__isnull": False})
        for key, moment in done.values_list("id", finish):
            Visit.objects.filter(pk=key).update(finished_at=moment)


def vouch(posting: Posting) -> None:
    """Let confirmed work count, and reopen the slots of work that the service does not stand behind."""
    _keep_unfinished_work(posting)
    settled = Q(confirmed=True, set_aside=False, withdrawn=False) & ~Q(submission__status__in=LAPSED)
    visits = posting.visits.exclude(settled).exclude(participant=None, player=None)
    handed_in = set(
        posting.visits.filter(submission__isnull=False).exclude(place="").values_list("place", flat=True)
    )
    for visit in visits.select_related("participant__study", "player__game", "submission").order_by("id"):
        has_passed_on = visit.place in handed_in and not (visit.confirmed or hasattr(visit, "submission"))
        member, doubt = visit.member, RETURNED if has_passed_on else _doubt_about(posting, visit)
        assert member
        if doubt and not visit.set_aside and not member.excluded:
            set_aside(visit, doubt)
        elif not doubt and hasattr(visit, "submission"):
            if visit.set_aside and member.excluded:
                reinstate_member(member.subject.name, subjects.name_of(member))
            visit.confirmed, visit.set_aside = True, False
        # Somebody who was set aside and is not excluded has been reinstated by a researcher.
        elif visit.set_aside and not member.excluded:
            visit.confirmed = True
        if visit.confirmed and member.unconfirmed:
            subjects.set_unconfirmed(member, False)
        is_over = hasattr(visit, "submission") and visit.submission.status != Submission.Status.WORKING
        if visit.withdrawn and (
            doubt or (is_over and visit.submission.status != Submission.Status.TIMED_OUT)
        ):
            unlink(visit, counts=not doubt)
        visit.save()


def set_aside(visit: Visit, doubt: str) -> None:
    assert visit.member
    exclude_member(visit.member.subject.name, subjects.name_of(visit.member), doubt)
    visit.set_aside = True
    visit.save()


def _keep_unfinished_work(posting: Posting) -> None:
    """Let unfinished work count for good once it was handed in, or its worker was reinstated by hand."""
    handed_in = Q(submission__isnull=False) & ~Q(submission__status__in=[*LAPSED, Submission.Status.WORKING])
    kept = posting.visits.filter(handed_in | Q(set_aside=True, participant__excluded=False))
    awaited = Assignment.objects.filter(pay=Assignment.Pay.BY_SERVICE, worker__in=kept.values("participant"))
    awaited.exclude(state=Assignment.State.FINISHED).update(pay=Assignment.Pay.SETTLED)


def doubt_about_pay(visit: Visit) -> str | None:
    if visit.finished_at is None:
        return "withdrew before finishing" if visit.withdrawn else "did not finish"
    if visit.member is None:
        return visit.doubt or None
    if visit.member.excluded and not visit.set_aside:
        return "excluded"
    return "stopped early by an exclusion" if subjects.was_cut_short(visit.member) else None


def unlink(visit: Visit, counts: bool) -> None:
    """Keep what pay and places depend on, and forget whose answers they were."""
    visit.counts = counts and visit.member is not None and not visit.member.excluded
    visit.doubt = doubt_about_pay(visit) or ""
    visit.participant = visit.player = None


def _doubt_about(posting: Posting, visit: Visit) -> str | None:
    deadline = visit.arrived_at + timedelta(minutes=posting.minutes_allowed) + GRACE
    if not hasattr(visit, "submission"):
        return NEVER_CONFIRMED if not visit.confirmed and timezone.now() > deadline else None
    if visit.submission.status == Submission.Status.RETURNED:
        return RETURNED
    if visit.submission.status == Submission.Status.TIMED_OUT and timezone.now() > deadline:
        is_done = visit.finished_at and visit.member and not subjects.was_cut_short(visit.member)
        if not is_done:
            return UNFINISHED
    return REPEAT if has_taken_part(posting, visit.person, [posting.subject.name], visit.pk) else None
