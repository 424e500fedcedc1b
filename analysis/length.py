"""How long expressions are, in words. In a script without spaces, each character counts as one."""

import math
from collections.abc import Iterable

from analysis import unspaced
from analysis.erasure import PLACEHOLDER

WORDS, CHARACTERS = "words", "characters"


def length_of(text: str) -> int:
    """Count what spaces set apart, if it has a letter or a digit."""
    pieces = unspaced.split(text) if unspaced.occurs_in(text) else [text]
    words = sum(any(map(str.isalnum, word)) for piece in pieces[::2] for word in piece.split())
    return words + len(pieces[1::2])


def length_lead(own: str, other: str) -> float:
    """Say how much longer one text is than another. If either was erased, that is not known."""
    return math.nan if PLACEHOLDER in (own, other) else length_of(own) - length_of(other)


def length_entry(texts: Iterable[str]) -> dict[str, float | str]:
    """Give a system's mean `length` and its `length_unit`. Erased texts are left out."""
    known = [text for text in texts if text != PLACEHOLDER]
    return {
        "length": sum(map(length_of, known)) / len(known) if known else math.nan,
        "length_unit": CHARACTERS if unspaced.occurs_in_any(known) else WORDS,
    }


def length_heading(units: Iterable[str]) -> tuple[str, str]:
    """Give the header of a column of lengths in these units, and the note that explains it."""
    if CHARACTERS not in units:
        return "Words", "Words is the mean length of an expression."
    return "Length", (
        "Length is an expression's mean number of words, but scripts without spaces, such as Chinese, count "
        "characters, which is not comparable."
    )
