"""One request to Prolific, and what its failure says about whether it took effect."""

import os
import re
import time
from functools import cache
from typing import Any

import httpx

from marketplace.addresses import is_loopback
from marketplace.errors import Busy, Refused, Uncertain

BACK_OFF = (1.0, 2.0, 4.0, 8.0)
LONGEST_WAIT = 15.0
NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)

# Loading the certificates takes longer than a call.
_tls = cache(httpx.create_ssl_context)


def origin_of(endpoint: str) -> str:
    return endpoint.rstrip("/").removesuffix("/api/v1")


def token_for(endpoint: str) -> str:
    """Raises `Busy`, so that a process started without the token leaves payments for one that has it."""
    if is_loopback(endpoint):
        return "rehearsal"
    if not endpoint.startswith("https://"):
        raise Busy("Prolific's endpoint must begin with https://, as the token is sent to it.")
    token = os.environ.get("PROLIFIC_TOKEN", "").strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise Busy("Set PROLIFIC_TOKEN to an API token from your Prolific account, with nothing around it.")
    return token


def send(
    endpoint: str, method: str, path: str, body: object, query: dict[str, Any], timeout: float, patient: bool
) -> Any:
    """The reply's JSON, or None if it has none. Only a throttled request is sent again."""
    token, url = token_for(endpoint), f"{origin_of(endpoint)}/api/v1/{path}"
    pauses = list(BACK_OFF if patient else ())
    while True:
        try:
            # A connection of its own: on one that had gone stale, a write's fate would be unknown.
            reply = httpx.request(
                method,
                url,
                params=query,
                json=body,
                headers={"Authorization": f"Token {token}"},
                timeout=timeout,
                verify=_tls(),
                trust_env=not is_loopback(endpoint),
            )
        except NEVER_SENT as error:
            raise Busy(f"Cannot connect to Prolific at {endpoint} ({type(error).__name__}).") from None
        except httpx.HTTPError as error:
            raise Uncertain(f"Prolific's reply did not arrive ({type(error).__name__}).") from None
        if reply.status_code != 429:
            return _outcome(reply, token)
        asked = reply.headers.get("Retry-After", "")
        wait = int(asked) if asked.isdecimal() else 0
        if not pauses or wait > LONGEST_WAIT:
            raise Busy("Prolific is limiting our requests.")
        time.sleep(max(pauses.pop(0), wait))


def _outcome(reply: httpx.Response, token: str) -> Any:
    try:
        content = reply.json()
    except ValueError:
        content = None
    if reply.is_success:
        return content
    if not reply.is_client_error or reply.status_code == 408:
        raise Uncertain(f"Prolific answered with HTTP status {reply.status_code}.")
    error = content.get("error", content) if isinstance(content, dict) else None
    detail = (error.get("detail") or error.get("title")) if isinstance(error, dict) else error
    words = _in_words(detail or f"HTTP status {reply.status_code}").replace(token, "[token]")
    raise Refused(f"Prolific refused: {words}", str(reply.status_code))


def _in_words(detail: object) -> str:
    if isinstance(detail, dict):
        return " ".join(f"{field}: {_in_words(problem)}" for field, problem in detail.items())
    return " ".join(map(_in_words, detail)) if isinstance(detail, list) else str(detail)
