"""Recording actions, in the functions that commands and pages share."""

import getpass
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from evalsite.audit.models import Action

_actor: ContextVar[str] = ContextVar("actor", default="")


def current_actor() -> str:
    """The signed-in user during a request, and otherwise whoever runs the command."""
    try:
        return _actor.get() or f"{getpass.getuser()} (command)"
    except (KeyError, OSError):  # A container's user may have no name.
        return "command"


@contextmanager
def acting_as(actor: str) -> Iterator[None]:
    token = _actor.set(actor)
    try:
        yield
    finally:
        _actor.reset(token)


def set_actor(actor: str) -> None:
    """Say who acts, until the enclosing `acting_as` ends."""
    _actor.set(actor)


def record(subject: str, text: str, actor: str = "") -> None:
    Action.objects.create(actor=actor or current_actor(), subject=subject, text=text)
