"""One order for the keys of stored JSON: SQLite keeps them as written, and PostgreSQL sorts by length."""

from collections.abc import Sequence
from typing import Any


def in_order(stored: Any, first: Sequence[str] = ()) -> Any:
    """At every depth, the keys in `first` as listed there, and then the others by code point."""
    if isinstance(stored, list):
        return [in_order(each, first) for each in stored]
    if isinstance(stored, dict):
        keys = dict.fromkeys([*first, *sorted(stored)])
        return {key: in_order(stored[key], first) for key in keys if key in stored}
    return stored
