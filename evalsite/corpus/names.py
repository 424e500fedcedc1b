"""What a dataset, a system, a model or a study may be called."""

from evalsite.corpus.models import HUMAN
from evalsite.errors import InputError

LONGEST = 100


def check_name(kind: str, name: str) -> None:
    if not 0 < len(name) <= LONGEST:
        raise InputError(f"A {kind} name has 1 to {LONGEST} characters; this one has {len(name)}.")
    if not name.isprintable() or name != name.strip():
        raise InputError(
            f"A {kind} name has printable characters only, and no space at either end; found {name!r}."
        )


def check_link_name(kind: str, name: str) -> None:
    """Check a name that is part of a page's address."""
    check_name(kind, name)
    if not name[0].isalnum() or set(name) & set("/\\"):
        raise InputError(
            f"The name must start with a letter or a digit, and have no slash; found {name!r}.", field="name"
        )


def check_system_name(name: str) -> None:
    check_name("system", name)
    if name.casefold() == HUMAN:
        raise InputError(f"The name {name!r} is reserved for the dataset's own references. Choose another.")
