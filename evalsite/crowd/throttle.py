"""Bounding the arrivals from one network, which is told from others without storing its address."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from ipaddress import IPv6Address, ip_address

from django.conf import settings
from django.core.cache.backends.locmem import LocMemCache
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext

from evalsite.crowd.errors import Refusal

TIMES_THE_LIMIT = 10
"""So many times the limit bounds even an address that does answer."""
WINDOW_SECONDS = 600

_arrivals = LocMemCache("arrivals", {"TIMEOUT": WINDOW_SECONDS, "OPTIONS": {"MAX_ENTRIES": 100_000}})
logger = logging.getLogger(__name__)


def network_of(address: str, key: str) -> str:
    """Make a mark that tells addresses apart within one study. It is too short to give one back."""
    if not address or not settings.JOIN_LIMIT:
        return ""
    return salted_hmac("network", f"{key}:{_subscriber(address)}").hexdigest()[:5]


def _subscriber(address: str) -> str:
    """Reduce an address to its subscriber, who in IPv6 has a whole /64."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or int(parsed) >> 64) if isinstance(parsed, IPv6Address) else address


@cache
def _advise() -> None:
    logger.warning(
        "An address has met the limit on joining. Behind a proxy, all visitors count as one "
        "unless it sends X-Forwarded-For and is on loopback or in REFSTUDY_PROXIES."
    )


def busy() -> Refusal:
    _advise()
    message = gettext("Many people are joining from your network. You will be let in shortly.")
    return Refusal("busy", message, 429)


@contextmanager
def counted(address: str, scope: str) -> Iterator[None]:
    """Count an arrival that costs a row or a call to a crowd service, even if it leases nothing.

    Each web process counts alone. What a page tries again by itself is free, or it might never get in.
    """
    if not (network := network_of(address, scope)):
        yield
        return
    if _arrivals.get(network, 0) >= TIMES_THE_LIMIT * settings.JOIN_LIMIT:
        raise busy()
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
