"""Turning stored rows and JSON into plain data, quickly, in little memory and alike on both databases."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

import pandas as pd
from django.db.models import TextField
from django.db.models.functions import Cast

AT_ONCE = 20_000
"""A row takes ten times the memory as Python's objects that it takes in a frame."""


def frame_of(rows: Iterable[Sequence[Any]], types: Mapping[str, Any]) -> pd.DataFrame:
    """Make a frame of rows. `types` names the columns. A type of None is left to pandas."""
    left, parts = iter(rows), list[pd.DataFrame]()
    given = {name: kind for name, kind in types.items() if kind}
    while (chunk := list(islice(left, AT_ONCE))) or not parts:
        parts.append(pd.DataFrame(chunk, columns=list(types)).astype(given))
    frame = pd.concat(parts, ignore_index=True)
    # PostgreSQL's JSON has no -0.0, and a file must not differ by database.
    for name in frame.select_dtypes("float64"):
        frame[name] += 0.0
    return frame


def as_text(field: str) -> Cast:
    """Select a field as text, since the ORM converts JSON and times more slowly than they are found."""
    return Cast(field, TextField())


def in_order(stored: Any, first: Sequence[str] = ()) -> Any:
    """Order the keys of stored JSON, which SQLite keeps as written and PostgreSQL sorts by length.

    At every depth, those in `first` come as listed there, and then the others by code point.
    """
    if isinstance(stored, list):
        return [in_order(each, first) for each in stored]
    if isinstance(stored, dict):
        keys = dict.fromkeys([*first, *sorted(stored)])
        return {key: in_order(stored[key], first) for key in keys if key in stored}
    return stored
