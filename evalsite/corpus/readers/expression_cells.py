"""Cells that may not be the expression that they seem, in a user's dataset and in a system's outputs."""

import re
from collections.abc import Callable

from analysis.messages import Option
from evalsite.corpus.readers.tables import EMPTY, EMPTY_UNLESS_TEXT, Row
from evalsite.errors import InputError

MEANING = Option("placeholders")
MAYBE_EMPTY = {each.casefold() for each in EMPTY | EMPTY_UNLESS_TEXT if each} | {*"-?.\N{EM DASH}", "--"}
LIST_AS_TEXT = re.compile(r"""\[['"].*['"]\]""", re.DOTALL)


def is_meant(text: str, placeholders: str | None, fault: Callable[..., InputError]) -> bool:
    """Tell whether this is an expression. R and people write NA for nothing, but a sign may say it."""
    if text.strip().casefold() not in MAYBE_EMPTY:
        return True
    if placeholders is None:
        cause = f"the expression is {text!r}. If that stands for an empty cell, give "
        raise fault(cause, MEANING, " empty. If it was meant, give ", MEANING, " text")
    return placeholders == "text"


def refuse_list_as_text(row: Row, cell: object) -> None:
    """Refuse `['man in black']`, which is how pandas writes a list to CSV."""
    if isinstance(cell, str) and LIST_AS_TEXT.fullmatch(cell.strip()):
        raise row.fault("the expression is a list written as text. Give each its own row, or use JSON Lines")
