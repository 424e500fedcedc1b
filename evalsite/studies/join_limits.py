"""Keeping one client from taking a study, while a classroom behind one address gets in.

Their addresses look alike, but a classroom answers. So what counts against an address is the
assignments that it holds and leaves idle. Callers hold the study's lock.
"""

from collections import Counter
from datetime import timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from evalsite.crowd.throttle import TIMES_THE_LIMIT, busy, network_of
from evalsite.studies import leases
from evalsite.studies.models import Assignment, Slot, Study

IDLE_AFTER = timedelta(minutes=2)
LEAD = 3
"""An address gives way only if it has this many more idle assignments than the newcomer's."""
FRESH_LEAD = 10
"""The same for assignments that have just begun, whose workers may still be reading."""


def require_turn(study: Study, network: str) -> None:
    if not network:
        return
    held = _held(study).filter(network=network)
    if (count := held.count()) >= settings.JOIN_LIMIT and (
        count >= TIMES_THE_LIMIT * settings.JOIN_LIMIT or _idle(held).count() >= settings.JOIN_LIMIT
    ):
        raise busy()


def require_share(study: Study, address: str, free: int) -> None:
    """Refuse a paid place, which cannot be taken back, to an address with as many idle as are free."""
    network = network_of(address, study.key)
    if network and _idle(_held(study)).filter(network=network).count() >= max(free, LEAD):
        raise busy()


def make_room(study: Study, network: str) -> bool:
    """End the lease of an idle assignment of the address that has most. False if none has to give way.

    A newcomer with no `network`, whom a crowd service vouches for, counts as holding none.
    """
    if not settings.JOIN_LIMIT:
        return False
    # One that has given way can be taken up again with no slots, and has nothing more to give.
    leased = Slot.objects.filter(trial__assignment=OuterRef("pk"), trial__finished_at=None)
    held = _held(study).exclude(network="").filter(Exists(leased))
    stale = _idle(held).filter(started_at__lt=timezone.now() - IDLE_AFTER)
    for theirs, own, lead in ((stale, stale, LEAD), (_idle(held), held, FRESH_LEAD)):
        counts = Counter(theirs.values_list("network", flat=True))
        if max(counts.values(), default=0) >= own.filter(network=network).count() + lead:
            oldest = theirs.filter(network=counts.most_common(1)[0][0]).earliest("id")
            leases.lapse(study, Assignment.objects.filter(pk=oldest.pk))
            return True
    return False


def _held(study: Study) -> QuerySet[Assignment]:
    working = Assignment.objects.filter(state=Assignment.State.WORKING, expires_at__gte=timezone.now())
    return working.filter(worker__study=study)


def _idle(held: QuerySet[Assignment]) -> QuerySet[Assignment]:
    return held.filter(Q(answered_at=None) | Q(answered_at__lt=timezone.now() - IDLE_AFTER))
