"""Taking a listing down as soon as it is paused, closed or stopped, so that nobody accepts it in vain."""

import logging
from contextlib import suppress
from typing import Any

from analysis.messages import Message, Remedy
from evalsite.audit.log import current_actor
from evalsite.backups.keys import require_sites_key
from evalsite.backups.payment_hold import require_reconciled
from evalsite.crowd.models import Subject
from evalsite.errors import InputError
from evalsite.recruiting import ledger, places
from evalsite.recruiting.models import Entry, Posting
from evalsite.recruiting.services import service_of

LISTING = (Entry.Kind.PAUSE, Entry.Kind.RESUME, Entry.Kind.STOP)
STILL_UP = Message(
    "The listing could not be taken down yet, so workers can still accept it. Each sync tries again, and ",
    Remedy("`recruit status`", "the Pay tab"),
    " says why. To be sure, pause it on the service's own site.",
)


def on_state_changed(subject: Subject, **_: Any) -> None:
    if subject.state != Subject.State.OPEN:
        for posting in subject.postings.filter(stopped=False):
            _unlist(posting)
        if is_still_up(subject):
            logging.getLogger(__name__).warning(STILL_UP)


def stop_now(posting: Posting, actor: str) -> None:
    places.stop(posting, actor)
    with suppress(InputError):  # The sync that follows reports it.
        _require_ours(posting)
        _send(posting)


def _unlist(posting: Posting) -> None:
    with suppress(InputError):
        _require_ours(posting)
        # An earlier change may still be under way, and decides whether it is listed.
        _send(posting)
        posting.refresh_from_db()
        # A place may have come free since the last sync found it full.
        posting.listed = posting.listed or not (posting.paused or posting.halt)
        places.take_down(posting, current_actor())
        _send(posting)


def _require_ours(posting: Posting) -> None:
    require_sites_key()
    require_reconciled(posting.pk)


def _send(posting: Posting) -> None:
    """Send listing changes ahead of payments, without a sync's lease: the ledger sends each one once."""
    ledger.carry_out(service_of(Posting.objects.get(pk=posting.pk)), lambda: True, LISTING)


def is_still_up(subject: Subject) -> bool:
    """Whether a study or game that is not open may still be listed by a service."""
    postings = subject.postings.exclude(endpoint="")
    unsent = postings.filter(entries__kind__in=LISTING, entries__state__in=ledger.OPEN)
    return subject.state != Subject.State.OPEN and (postings.filter(listed=True).exists() or unsent.exists())
