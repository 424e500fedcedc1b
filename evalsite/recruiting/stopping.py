"""Stopping a posting on a person's word, and telling the service at once."""

from evalsite.backups.holding import require_reconciled
from evalsite.backups.keys import require_sites_key
from evalsite.database import writing
from evalsite.errors import InputError
from evalsite.recruiting import ledger, places
from evalsite.recruiting.models import Entry, Posting
from evalsite.recruiting.services import service_of
from marketplace.errors import ServiceError


def stop_now(posting: Posting, actor: str) -> None:
    """Stop it. If the service cannot be told, its status says so, and every sync tries again.

    A sync would first wait for any other sync, and for the payments that are queued. Going ahead of those is
    safe, since a stop that is sent twice does no harm.
    """
    places.stop(posting, actor)
    service = service_of(Posting.objects.get(pk=posting.pk))
    stops = service.posting.entries.filter(kind=Entry.Kind.STOP, state__in=ledger.OPEN)
    try:
        for entry in stops:
            require_sites_key()
            require_reconciled(posting.pk)
            service.stop(entry)
            ledger.finish(entry)
    except (ServiceError, InputError) as error:
        with writing():
            stops.update(error=str(error))
