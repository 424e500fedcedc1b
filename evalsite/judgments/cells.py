"""The cells that both kinds of file have: names and ratings."""

import re
from collections.abc import Sequence

from evalsite.corpus.names import LONGEST
from evalsite.corpus.readers.tables import NUMBER, Row
from evalsite.errors import InputError
from evalsite.judgments.records import ALL, LABEL, Found

WORKER = "the worker"
"""As a field. With its space it cannot be taken for a plain header."""
WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
BLANKS = ("", "na", "n/a", "nan", "null", "{}")
"""R, pandas and MTurk write these for an answer that was not given."""
LARGEST = 1000
NUMBERED_LABEL = re.compile(r"(-?[0-9]{1,4})(?: [-\u2013\u2014] | ?[=:] ?|\. | ?\()[^\W\d_]\D*")
"""Such as `5 - Very good` or `5 (Very good)`, but neither the date `5-May` nor the range `1 - 2 errors`."""
UNFILLED = re.compile(r"[-\u2013\u2014?.]+|\{\{%\w+%\}\}|\$\{[\w:/]+\}")
"""A dash, or a field that Prolific, Qualtrics or MTurk did not fill in, such as `{{%PROLIFIC_PID%}}`."""

Labels = dict[str, float | None]


def identifier(row: Row, column: str) -> str:
    """Read an item or a worker. A placeholder would make all rows that have it one item, or one person."""
    if UNFILLED.fullmatch(text := row.id(column)):
        raise row.fault(f"{column} is {text}, which stands for an empty cell. Fill it in, or remove the row")
    return text


def label(row: Row, column: str) -> str:
    """Of a system or a split. It is printed in tables and figures."""
    return checked_label(row, column, row.id(column) if column else ALL)


def checked_label(row: Row, column: str, text: str) -> str:
    if len(text) > LONGEST or not text.isprintable():
        raise row.fault(f"{column} should be a name, on one line and of at most {LONGEST} characters")
    return text


def texts_in(row: Row, *columns: str) -> list[str]:
    """Read the outputs that were judged, from those columns that are named."""
    return [row.text(column) for column in columns if column]


def is_blank(row: Row, column: str) -> bool:
    return not row.has(column) or str(row.raw(column)).strip().casefold() in BLANKS


def labels_in(settings: Sequence[str]) -> Labels:
    """Read the user's `LABEL=NUMBER` settings."""
    labels: Labels = {}
    for setting in settings:
        text, _, number = (part.strip() for part in setting.rpartition("="))
        if not text or (number and not NUMBER.fullmatch(number)):
            raise InputError(LABEL, f" takes a label and its number, as in Agree=4, not {setting!r}.")
        value = float(number.replace(",", ".")) if number else None
        if labels.setdefault(folded(text), value) != value:
            raise InputError(LABEL, f" gives {text!r} two numbers. Keep one.")
    return labels


def rating(row: Row, column: str, name: str, labels: Labels, found: Found) -> float | None:
    """Read a cell of the rating `name`: one of the user's labels, a blank, yes or no, or a number."""
    text, is_word = folded(str(row.raw(column))), False
    if text in labels:
        value = labels[text]
    elif labels and text == "none":
        cause = f"{column} is None, which could be a label or no answer. Give it a number with "
        raise row.fault(cause, LABEL, ', as in "None=0", or leave it out with "None="')
    elif is_blank(row, column):
        value = None
    else:
        is_word = text in WORDS
        value = WORDS[text] if is_word else _number(row, column, text)
    if value is None:
        return None
    if found.yes_no.setdefault(name, is_word) != is_word:
        cause = (
            f"{column} has both numbers and yes or no. Use one of the two throughout, or number them with "
        )
        raise row.fault(cause, LABEL)
    if abs(value) > LARGEST:
        raise row.fault(f"{column} is {value:g}, and a rating is from -{LARGEST} to {LARGEST}")
    return value


def _number(row: Row, column: str, text: str) -> float:
    if numbered := NUMBERED_LABEL.fullmatch(text):
        return float(numbered[1])
    if isinstance(row.raw(column), str) and not NUMBER.fullmatch(text):
        cause = f"{column} should be a number (found {row.text(column)[:40]!r}). "
        raise row.fault(
            cause, "If ratings are labels, give each its number with ", LABEL, ', as in "Agree=4"'
        )
    return row.value(column)


def folded(text: str) -> str:
    return " ".join(text.casefold().split())
