"""Tokens, by which a worker or a player is known without a cookie, and completion codes."""

import hashlib
import secrets

from django.core.signing import BadSignature, Signer

from evalsite.crowd.errors import Refusal


def identity_for(key: str, nonce: str | None) -> str:
    """Make a newcomer's identity. The same nonce gives the same one, should the reply get lost."""
    return hashlib.sha256(f"{key}:{nonce or secrets.token_hex(32)}".encode()).hexdigest()


def token_of(identity: str) -> str:
    return Signer(salt="worker").sign(identity)


def signed_in(token: str) -> str | None:
    """Give the identity that a token signs, unless it is not ours."""
    try:
        return Signer(salt="worker").unsign(token)
    except BadSignature:
        return None


def identity_in(token: str) -> str:
    if (identity := signed_in(token)) is None:
        raise unknown()
    return identity


def mark_of(*secret: str) -> str:
    """A digest that recognises something unguessable again, and tells nothing of it."""
    return hashlib.sha256(repr(("withdrawal", *secret)).encode()).hexdigest()


def unknown() -> Refusal:
    """Refuse somebody whose study, and so whose language, is not known. Their page translates this itself."""
    return Refusal("token", "We do not recognise this browser. Please start again.", 401)


# No 0/O or 1/I/L: people retype these.
CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"


def new_code() -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(10))
