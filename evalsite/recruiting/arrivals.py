"""Admitting somebody who comes from a crowd service, and noticing whose place they have taken."""

from contextlib import suppress
from typing import Any

from django.core import signing
from django.db.models import F, Q
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext

from evalsite.crowd import tokens
from evalsite.crowd.errors import Refusal
from evalsite.crowd.subjects import kind_of
from evalsite.crowd.tokens import CODE_LETTERS, new_code
from evalsite.recruiting import budget, subjects, visits
from evalsite.recruiting.models import Posting, Submission, Visit
from evalsite.recruiting.services import service_of
from evalsite.recruiting.services.base import Arrival, Service
from evalsite.storage.database import writing
from marketplace.errors import ServiceError

_tickets = signing.Signer(salt="arrival")


def ticket_for(posting: Posting, arrival: Arrival) -> str:
    """Sign the ticket that the page joins with. It vouches for nothing but the address.

    A browser keeps its memory under the ticket, or under what comes before a `~` in it. So a plain link for
    a later wave shares the memory of the first link, and finds whoever has done the study in that browser.
    """
    ticket = _tickets.sign_object([posting.key, arrival.worker, arrival.assignment])
    first = None if arrival.worker else _link_before_wave(posting)
    return f"{ticket_for(first, arrival)}~{ticket}" if first else ticket


def _link_before_wave(posting: Posting) -> Posting | None:
    """Find the last posting on the same service that a wave followed, if this one came after that wave."""
    between = Q(study__waves__opened_at__gt=F("created_at"), study__waves__opened_at__lt=posting.created_at)
    earlier = Posting.objects.filter(between, study__name=posting.subject.name, service=posting.service)
    return earlier.order_by("pk").last()


def _read(ticket: str) -> tuple[Posting, list[str]] | None:
    """Give a ticket's posting and ids, if it is one of ours."""
    with suppress(signing.BadSignature, Posting.DoesNotExist):
        key, *ids = _tickets.unsign_object(ticket.rpartition("~")[2])
        return Posting.objects.get(key=key), ids
    return None


def subject_key_in(ticket: str) -> str:
    """Give the key of the study or game that a ticket is for, or an empty one."""
    return found[0].subject.key if (found := _read(ticket)) else ""


def arrive(ticket: str, nonce: str | None = None, *, address: str = "") -> dict[str, Any]:
    """Join, or resume. It takes both of the service's ids to resume; on a plain link, the nonce."""
    if not (found := _read(ticket)):
        raise Refusal("unknown", gettext("This link does not lead to a task. Check that it is whole."), 404)
    posting, ids = found
    service = service_of(posting)
    arrival = Arrival(*ids) if service.has_accounts else Arrival("", _code_for(posting, nonce))
    identity = visits.identity_of(posting, arrival.worker, arrival.assignment)
    confirmed, departed = None, {}
    if not Visit.objects.filter(identity=identity).exists():
        kind_of(posting.subject).decide_soon(posting.subject)
        try:
            confirmed = service.confirm(arrival)
        except ServiceError:
            confirmed = None
        departed = _departed_from(service) if confirmed else {}
    if confirmed is False:
        message = gettext("%(service)s does not show you on this task. Start it from there.")
        raise Refusal("unconfirmed", message % {"service": service.title})
    with writing():
        posting = budget.locked(posting)
        visit = Visit.objects.filter(identity=identity).first()
        if visit is None:
            visit = _new_visit(posting, arrival, identity, bool(confirmed), address)
            _release(posting, arrival, departed)
            if visit.turned_away:
                visit.save()
        return _enter(posting, visit, service.has_accounts, address)


def _code_for(posting: Posting, nonce: str | None) -> str:
    digest = salted_hmac("code", tokens.identity_for(posting.key, nonce)).digest()
    return "".join(CODE_LETTERS[byte % len(CODE_LETTERS)] for byte in digest[:10])


def _new_visit(posting: Posting, arrival: Arrival, identity: str, confirmed: bool, address: str) -> Visit:
    person = visits.person_of(posting, arrival.worker)
    # The listing should have kept an earlier worker out, so they are paid for accepting, but only once.
    is_back = visits.came_earlier(posting, person)
    if (
        posting.visits.filter(person=person, turned_away=True, submission__isnull=False).exists()
        if is_back
        else visits.has_taken_part(posting, person, [posting.subject.name, *posting.offer.keep_out])
    ):
        raise Refusal(
            "repeat", gettext("You have taken part already, and can do so only once. Please return the task.")
        )
    if not arrival.worker:
        visits.note_finishes(posting)
        taken = visits.at_work(posting) + posting.visits.exclude(finished_at=None).count()
        if posting.stopped or (free := budget.places_of(posting) - taken) <= 0:
            raise Refusal(
                "full",
                gettext("All places are taken at the moment. One may come free if you try again later."),
            )
        kind_of(posting.subject).require_share(posting.subject, address, free)
    code = new_code() if arrival.worker else arrival.assignment
    return Visit(
        posting=posting,
        identity=identity,
        person=person,
        place=visits.place_of(posting, arrival.assignment) if arrival.worker else "",
        code=code,
        confirmed=confirmed,
        arrived_at=timezone.now(),
        turned_away=is_back,
        finished_at=timezone.now() if is_back else None,
    )


def _enter(posting: Posting, visit: Visit, holds_a_place: bool, address: str) -> dict[str, Any]:
    if visit.withdrawn and not visit.finished_at:
        raise Refusal("withdrawn", gettext("You have withdrawn from this study. Please return the task."))
    if not visit.turned_away and not visit.withdrawn:
        try:
            return _join(posting, visit, holds_a_place, address)
        except Refusal as refusal:
            if visit.member or not holds_a_place or refusal.code == "busy":
                raise
            visit.turned_away, visit.finished_at = True, timezone.now()
            visit.save()
    return {"turned_away": True, "code": visit.code} | ({"withdrawn": True} if visit.withdrawn else {})


def _join(posting: Posting, visit: Visit, holds_a_place: bool, address: str) -> dict[str, Any]:
    subject, nonce = posting.subject, salted_hmac("nonce", visit.identity).hexdigest()
    # Without the service's word, it is enough that it may still have a place out.
    was_invited = holds_a_place and (visit.confirmed or posting.in_progress != 0)
    # Somebody whom the service vouches for has an account of their own, whatever their address.
    unvouched = "" if holds_a_place and visit.confirmed else address
    reply = kind_of(subject).admit(subject, nonce, unvouched, holds_a_place, was_invited)
    if visit.member is None:
        member = subject.members.get(key=tokens.identity_in(reply["token"]))
        member.visit = visit
        visit.save()
        subjects.set_unconfirmed(member, not visit.confirmed)
        if not holds_a_place:
            # The code is all that they can be paid by, so it must be the ledger's.
            member.set_code(visit.code)
    return reply


def _departed_from(service: Service) -> dict[Arrival, Submission.Status]:
    """Ask the service who has left, if work is running out. Call this outside any transaction."""
    subject = service.posting.subject
    if kind_of(subject).is_running_out(subject):
        with suppress(ServiceError):
            return service.departed()
    return {}


def _release(posting: Posting, newcomer: Arrival, departed: dict[Arrival, Submission.Status]) -> None:
    """End the leases of the `departed`, and of whoever had the newcomer's assignment id before them.

    The newcomer then gets their stimuli. Those who returned the task are set aside now, as a sync would do.
    """
    if newcomer.worker:
        named = {
            visits.identity_of(posting, who.worker, who.assignment): how for who, how in departed.items()
        }
        gone = posting.visits.filter(
            Q(identity__in=named) | Q(place=visits.place_of(posting, newcomer.assignment))
        )
        kind_of(posting.subject).release(posting.subject, gone.values("participant"))
        for visit in gone.filter(set_aside=False, participant__excluded=False):
            if named.get(visit.identity) == Submission.Status.RETURNED:
                visits.set_aside(visit, visits.RETURNED)
