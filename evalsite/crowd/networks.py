"""Telling visitors' networks apart without storing their addresses."""

import logging
from functools import cache
from ipaddress import IPv6Address, ip_address

from django.conf import settings
from django.utils.crypto import salted_hmac

from evalsite.crowd.errors import Refusal

TIMES_THE_LIMIT = 10
"""So many times the limit bounds even an address that does answer."""
logger = logging.getLogger(__name__)


def network_of(address: str, key: str) -> str:
    """A mark that tells addresses apart within one study. It is too short to give the address back."""
    if not address or not settings.JOIN_LIMIT:
        return ""
    return salted_hmac("network", f"{key}:{_subscriber(address)}").hexdigest()[:5]


def _subscriber(address: str) -> str:
    """One IPv6 subscriber has a whole /64."""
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
    message = "Many people are joining from your network. You will be let in shortly."
    return Refusal("busy", message, 429)
