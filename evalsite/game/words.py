"""What a speaker may say."""

import re
import unicodedata
from collections.abc import Iterable

PRESETS = {
    "refcoco+": [
        *("left", "right", "leftmost", "rightmost", "front", "center", "middle", "top", "bottom"),
        *("first", "second", "1st", "2nd", "east", "west", "o'clock"),
    ]
}

# Persian and the Indic scripts are spelt with these. Other invisible characters only hide or reorder text.
JOINERS = "\u200c\u200d"


def tidy(text: str) -> str:
    """On one line, with nothing that a listener could not see."""
    spaced = " ".join(unicodedata.normalize("NFC", text).split())
    visible = (c for c in spaced if c in JOINERS or unicodedata.category(c) not in ("Cc", "Cf", "Cs"))
    return " ".join("".join(visible).split())


def words_of(text: str) -> list[str]:
    """Runs of letters or of digits, without case, accents or apostrophes."""
    plain = "".join(
        c
        for c in unicodedata.normalize("NFKD", text).casefold()
        if unicodedata.category(c) not in ("Mn", "Cf")
    )
    return re.findall(r"\d+|[^\W\d_]+", plain)


def banned_in(text: str, banned: Iterable[str]) -> list[str]:
    """The banned entries that the text has as whole words, also when run together or spelt out."""
    words = words_of(text)
    found = []
    for entry in banned:
        parts = words_of(entry)
        letters = "".join(parts)
        forms = (parts, [letters], list(letters))
        if any(words[start : start + len(form)] == form for form in forms for start in range(len(words))):
            found.append(entry)
    return found
