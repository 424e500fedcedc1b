"""Cutting a description into the words that a worker can mark.

Stored answers name words by their place, so a change to these rules would misplace earlier studies' marks.
"""

import re
import unicodedata

from analysis.unspaced import LETTERS, MARKS

# Thai and Lao "am" and the half-width voicing signs are filed as letters, but cannot stand alone.
_ATTACHED = rf"{MARKS}\u0300-\u036f\u0e33\u0eb3\uff9e\uff9f\ufe00-\ufe0f\U000e0100-\U000e01ef"
# In Burmese, Khmer and Tai Tham, these signs stack the next letter under the one before.
_STACKED = rf"[\u1039\u17d2\u1a60][{LETTERS}]"
_RUN = re.compile(rf"[{LETTERS}](?:{_STACKED}|[{_ATTACHED}])*|[^\s\u3001\u3002\uff0c{LETTERS}]+")


def pieces(text: str) -> list[str]:
    """Cut a text so that its words are at the odd places, and joining the pieces gives it back.

    A word is what stands between spaces, less the punctuation at its ends. In a script that is written
    without spaces, it is one character with its marks.
    """
    cuts = [0]
    for run in _RUN.finditer(text):
        kinds = [unicodedata.category(character)[0] for character in run[0]]
        if solid := [place for place, kind in enumerate(kinds) if kind in "LNS"]:
            last = max(place for place, kind in enumerate(kinds) if kind in "LNSM")
            cuts += [run.start() + solid[0], run.start() + last + 1]
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]


def words_in(text: str) -> list[str]:
    return pieces(text)[1::2]
