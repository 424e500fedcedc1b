"""How a worker or a player is known without a cookie."""

import hashlib
import secrets

from django.core.signing import BadSignature, Signer

from evalsite.studies.refusal import Refusal


def identity_for(key: str, nonce: str | None) -> str:
    """The same nonce gives the same identity, should the reply to joining get lost."""
    return hashlib.sha256(f"{key}:{nonce or secrets.token_hex(32)}".encode()).hexdigest()


def token_of(identity: str) -> str:
    return Signer(salt="worker").sign(identity)


def identity_in(token: str) -> str:
    try:
        return Signer(salt="worker").unsign(token)
    except BadSignature:
        raise unknown() from None


def mark_of(*secret: str) -> str:
    """A digest that recognises something unguessable again, and tells nothing of it."""
    return hashlib.sha256(repr(("withdrawal", *secret)).encode()).hexdigest()


def unknown() -> Refusal:
    return Refusal("token", "We do not recognise this browser. Please start again.", 401)
