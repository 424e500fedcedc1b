"""Finding, splitting and joining the characters of scripts that are written without spaces between words."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import chain, filterfalse

TSHEG = "\N{TIBETAN MARK INTERSYLLABIC TSHEG}"
"""The dot between Tibetan syllables. It is punctuation, but the text cannot be read without it."""

# Letters, marks, digits and punctuation share these blocks, and are told apart by their Unicode category.
_BLOCKS = (
    range(0x0E00, 0x10A0),  # Thai, Lao, Tibetan, Burmese
    range(0x1780, 0x1800),  # Khmer
    range(0x1950, 0x1AB0),  # Tai Le, New Tai Lue, Buginese, Tai Tham
    range(0x1B00, 0x1B80),  # Balinese
    range(0x3001, 0x3130),  # Chinese and Japanese punctuation, kana, Bopomofo
    range(0xA980, 0xAA00),  # Javanese, more Burmese
    range(0xAA60, 0xAAE0),  # more Burmese, Tai Viet
)
# Every character of these blocks counts: ideographs, radicals, Yi, and the rarer and half-width kana.
_WHOLE_BLOCKS = (
    r"\u2e80-\u2fdf\u31a0-\u31bf\u31f0-\u31ff\u3400-\u4dbf\u4e00-\ua48c\uf900-\ufaff\uff66-\uff9d"
    r"\U0001aff0-\U0001b16f\U00020000-\U0003ffff"
)
# Unicode files these words as punctuation or numbers: four Burmese particles, and the Chinese zero.
_WORDS = "\u104c\u104d\u104e\u104f\u3007"


def _of_category(major: str) -> str:
    characters = map(chr, chain(*_BLOCKS))
    return "".join(c for c in characters if unicodedata.category(c)[0] == major and c not in _WORDS)


MARKS = _of_category("M")
LETTERS = f"{_of_category('L')}{_WORDS}{_WHOLE_BLOCKS}"
"""The inside of a character class, as `MARKS` is."""

_LETTER = re.compile(f"[{LETTERS}]")
_CHARACTER = re.compile(rf"([{LETTERS}][{MARKS}\u0300-\u036f]*)")
_SELECTORS = re.compile(r"[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_COMPATIBLE = re.compile(r"[\u2e80-\u2fdf\u309b\u309c\ufe10-\ufe19\ufe30-\ufe6f\uff01-\uff9f\uffe0-\uffe6]+")
_BEFORE_A_MARK = re.compile(rf"(?<=[{LETTERS}{MARKS}])[\s\u200b-\u200d]+(?=[{MARKS}])")
# Quotation marks, stops and dashes would be dropped as the ASCII ones are, so they become spaces.
_PUNCTUATION = str.maketrans(
    dict.fromkeys(_of_category("P") + "\N{MIDDLE DOT}\N{MIDLINE HORIZONTAL ELLIPSIS}", " ")
    | dict.fromkeys("\u3010\u3014\u3016\u3018\u301a", "[")
    | dict.fromkeys("\u3011\u3015\u3017\u3019\u301b", "]")
    | {"\N{WAVE DASH}": "~"}
)
# The Thai and Lao vowel "am" can be typed as one character or two.
_AM = {"\u0e4d\u0e32": "\u0e33", "\u0ecd\u0eb2": "\u0eb3"}


def occurs_in(text: str) -> bool:
    """Tells whether the text has a letter of Chinese, Japanese, Thai or another script without spaces."""
    return not text.isascii() and _LETTER.search(text) is not None


def occurs_in_any(texts: Iterable[str]) -> bool:
    """Tells whether any text has such a letter. ASCII texts are passed over without being read."""
    return any(map(_LETTER.search, filterfalse(str.isascii, texts)))


def split(text: str) -> list[str]:
    """Cuts out each character with its combining marks, and spells full-width forms in ASCII.

    As from `re.split`, the characters are at the odd places, and the text around them at the even ones.
    """
    text = _COMPATIBLE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), _SELECTORS.sub("", text))
    text = _BEFORE_A_MARK.sub("", text.translate(_PUNCTUATION))
    for apart, together in _AM.items():
        text = text.replace(apart, together)
    return _CHARACTER.split(unicodedata.normalize("NFC", text))


def join(tokens: Iterable[str]) -> str:
    """Writes tokens as text, with a space only between two tokens that are both of a spaced script."""
    text, open_ended = "", False
    for token in tokens:
        is_word = token != TSHEG and not occurs_in(token)
        text += f" {token}" if is_word and open_ended else token
        open_ended = is_word
    return text
