"""Noticing, when a worker arrives, whose place they have taken, so that they get that worker's stimuli."""

from contextlib import suppress

from django.db.models import Q

from evalsite.crowd.subjects import kind_of
from evalsite.recruiting import visits
from evalsite.recruiting.models import Posting, Submission
from evalsite.recruiting.services.base import Arrival, Service
from marketplace.errors import ServiceError


def reported_by(service: Service) -> dict[Arrival, Submission.Status]:
    """Ask the service who has left, if work is running out. Call this outside any transaction."""
    subject = service.posting.subject
    if kind_of(subject).is_running_out(subject):
        with suppress(ServiceError):
            return service.departed()
    return {}


def release(posting: Posting, newcomer: Arrival, departed: dict[Arrival, Submission.Status]) -> None:
    """End the leases of the `departed`, and of whoever had the newcomer's assignment id before them.

    Those who returned the task are set aside now, as the next sync would do.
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
