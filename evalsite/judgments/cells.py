"""The cells that both kinds of file have: names and ratings."""

from evalsite.corpus.names import LONGEST
from evalsite.corpus.readers.tables import Row
from evalsite.judgments.records import ALL, Found

WORKER = "the worker"
"""As a field. With its space it cannot be taken for a plain header."""
WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
BLANKS = ("", "na", "n/a", "nan", "null", "{}")
"""R, pandas and MTurk write these for an answer that was not given."""
LARGEST = 1000


def label(row: Row, column: str) -> str:
    """Of a system or a split. It is printed in tables and figures."""
    return checked_label(row, column, row.id(column) if column else ALL)


def checked_label(row: Row, column: str, text: str) -> str:
    if len(text) > LONGEST or not text.isprintable():
        raise row.fault(f"{column} should be a name, on one line and of at most {LONGEST} characters")
    return text


def is_blank(row: Row, column: str) -> bool:
    value = row.raw(column)
    return isinstance(value, str) and value.strip().casefold() in BLANKS


def rating(row: Row, column: str, name: str, found: Found) -> float | None:
    if is_blank(row, column):
        return None
    word = WORDS.get(str(row.raw(column)).strip().casefold())
    value = row.value(column) if word is None else word
    if found.yes_no.setdefault(name, word is not None) != (word is not None):
        raise row.fault(f"{column} has both numbers and yes or no. Use one of the two throughout")
    if abs(value) > LARGEST:
        raise row.fault(f"{column} is {value:g}, and a rating is from -{LARGEST} to {LARGEST}")
    return value
