"""Bounding arrivals that cost a row or a call to a crowd service even when they lease nothing."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.core.cache.backends.locmem import LocMemCache

from evalsite.crowd import networks
from evalsite.crowd.errors import Refusal

WINDOW_SECONDS = 600

_arrivals = LocMemCache("arrivals", {"TIMEOUT": WINDOW_SECONDS, "OPTIONS": {"MAX_ENTRIES": 100_000}})


@contextmanager
def counted(address: str, scope: str) -> Iterator[None]:
    """Each web process counts alone. What a page tries again by itself is free, or it might never get in."""
    if not (network := networks.network_of(address, scope)):
        yield
        return
    if _arrivals.get(network, 0) >= networks.TIMES_THE_LIMIT * settings.JOIN_LIMIT:
        raise networks.busy()
    _count(network, 1)
    try:
        yield
    except Exception as error:
        if not isinstance(error, Refusal) or error.code == "busy":
            _count(network, -1)
        raise


def _count(network: str, more: int) -> None:
    _arrivals.add(network, 0)
    with suppress(ValueError):  # the window has just ended
        _arrivals.incr(network, more)
