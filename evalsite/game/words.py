"""What a speaker may say."""

import re
import unicodedata
from collections.abc import Iterable

from analysis import unspaced

PRESETS = {
    "refcoco+": [
        *("left", "right", "leftmost", "rightmost", "front", "center", "middle", "top", "bottom"),
        *("first", "second", "1st", "2nd", "east", "west", "o'clock"),
    ]
}

# Persian and the Indic scripts are spelt with these. Other invisible characters only hide or reorder text.
JOINERS = "\u200c\u200d"
TATWEEL = "\N{ARABIC TATWEEL}"

_WORD = re.compile(rf"\d+|[{unspaced.LETTERS}]|[^\W\d_{unspaced.LETTERS}]+")
# Arabic joins these to a word: "and" or "so", then a preposition, then the article.
_ARTICLE = "\u0627\u0644"
_PREFIX = re.compile(f"[\u0648\u0641]?(\u0644\u0644|[\u0628\u0643\u0644]?({_ARTICLE})?)")


def tidy(text: str) -> str:
    """On one line, with nothing that a listener could not see."""
    spaced = " ".join(unicodedata.normalize("NFC", text).split())
    visible = (c for c in spaced if c in JOINERS or unicodedata.category(c) not in ("Cc", "Cf", "Cs"))
    return " ".join("".join(visible).split())


def words_of(text: str) -> list[str]:
    """Give the runs of letters or of digits, without case, accents or apostrophes.

    In a script without spaces, such as Chinese, each character counts as a word.
    """
    plain = "".join(
        c
        for c in unicodedata.normalize("NFKD", text).casefold()
        if unicodedata.category(c) not in ("Mn", "Cf") and c != TATWEEL
    )
    return _WORD.findall(plain)


def banned_in(text: str, banned: Iterable[str]) -> list[str]:
    """The banned entries that the text has as whole words, also when run together or spelt out."""
    words = words_of(text)
    found = []
    for entry in banned:
        parts = words_of(entry)
        letters = "".join(parts)
        forms = (parts, [letters], list(letters))
        if any(_begins(words[start:], form) for form in forms for start in range(len(words))):
            found.append(entry)
    return found


def _begins(words: list[str], form: list[str]) -> bool:
    return len(words) >= len(form) and all(map(_is_same, words, form))


def _is_same(word: str, banned: str) -> bool:
    """Compare two words, but for what Arabic joins to the front of one."""
    stem = banned.removeprefix(_ARTICLE) if len(banned) > 4 else banned
    return word == banned or (
        len(stem) > 2 and word.endswith(stem) and bool(_PREFIX.fullmatch(word[: -len(stem)]))
    )
