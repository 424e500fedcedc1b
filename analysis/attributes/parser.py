"""Splits an expression into words, and settles the kind of each from its neighbours."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from analysis import unspaced

NOUNS = frozenset({"noun", "person", "part", "portion"})
LINKS = frozenset({"relation", "having", "facing"})
# Vowel signs and accents are part of their word, though `\w` leaves them out.
_MARKS = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")
_WORD = re.compile(rf"o'clock|'s\b|#|[^\W_]+(?:[{_MARKS}{unspaced.MARKS}]+[^\W_]*)*")
_SHARPENED = frozenset(
    {"next", "next to", "beside", "behind", "under", "underneath", "beneath", "below", "above", "by", "there"}
    | {"here", "in front of", "on top of", "over", "after", "before", "between", "near", "against"}
)
_BEFORE_A_SIDE = frozenset({"on", "the", "to", "at", "far", "from", "very", "in", "his", "her", "your", "my"})


@dataclass(slots=True)
class Word:
    text: str
    kind: str


def split(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", text).lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return _WORD.findall(plain)


def read(tokens: Sequence[str], kinds: Mapping[str, str], longest: int, category: str | None) -> list[Word]:
    words = _look_up(tokens, kinds, longest)
    edge = Word("", "")
    padded = [edge, edge, *words, edge, edge]
    for at, word in enumerate(words):
        word.kind = _kind(padded[at : at + 5], category)
    return words


def _look_up(tokens: Sequence[str], kinds: Mapping[str, str], longest: int) -> list[Word]:
    words, at = [], 0
    while at < len(tokens):
        for length in range(min(longest, len(tokens) - at), 0, -1):
            text = " ".join(tokens[at : at + length])
            if text in kinds:
                break
        words.append(Word(text, kinds.get(text) or _unlisted(text)))
        at += length
    return words


def _unlisted(text: str) -> str:
    if text.endswith("ing") and len(text) > 4:
        return "verb"
    if not text.isascii() and (unspaced.occurs_in(text) or any(mark in _MARKS for mark in text)):
        return "noun"
    is_adjective = len(text) > 5 and text.endswith("ed")
    return "noun" if text.isalpha() and len(text) > 1 and not is_adjective else "other"


def _kind(window: Sequence[Word], category: str | None) -> str:
    earlier, before, word, after, later = window
    match word.text:
        case "orange" if word.kind == "colour" and _is_fruit(before, after, category):
            return "noun"
        case "right" if before.text not in _BEFORE_A_SIDE and before.kind != "location":
            if after.text in _SHARPENED or (after.text == "in" and later.text in ("front", "the", "middle")):
                return "other"
        case "top" if before.kind == "colour" or before.text in ("striped", "plaid"):
            worn = earlier.text in ("in", "a", "wearing", "with") or category == "person"
            if worn or (category is None and after.kind not in {"location", "frame", *NOUNS}):
                return "part"
        case "back" if before.text in ("his", "her", "with", "its") or after.text in ("to", "turned"):
            if before.text not in ("in", "the"):
                return "other"
        case "closest to" | "nearest to" | "closer to" | "close to":
            if "frame" in (after.kind, later.kind if after.text == "the" else ""):
                word.text = word.text.removesuffix(" to")
                return "location"
        case "hand" if before.text in ("left", "right") and after.kind in ("location", "frame", "noun"):
            return "frame"
        case "light" if after.kind != "colour" and after.kind not in NOUNS and after.text != "one":
            return "noun"
        case "one" if word.kind == "number":
            counts = before.kind in ("", "relation") and (after.kind in NOUNS or after.text == "from")
            return "number" if counts else "pronoun"
        case "little" | "lil" if after.kind == "person" or after.text == "bit" or before.text == "a":
            if after.kind != "noun":
                return "other"
        case "screen" if category in ("tv", "laptop", "cell phone") and earlier.kind != "relation":
            if before.kind != "relation" and before.text != "of":
                return "noun"
        case "number":
            return "other"
    if word.kind == "number" and (
        before.text in ("number", "#", "no") or after.text in ("oclock", "o'clock", "o", "pm", "am")
    ):
        return "other"
    if word.kind == "size" and after.kind == "part" and category in (None, "person"):
        return "other" if before.kind or category else "size"
    return word.kind


def _is_fruit(before: Word, after: Word, category: str | None) -> bool:
    if after.kind in ("noun", "person", "part", "colour") or before.text in ("in", "wearing", "is", "and"):
        return False
    if category == "orange":
        return True
    if after.text in ("one", "and", "top", "colored", "coloured", "thing") or before.kind in NOUNS:
        return False
    return category is None or before.text in ("the", "an") or before.kind == "relation"
