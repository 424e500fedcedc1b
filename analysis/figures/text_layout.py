"""Measure and wrap text in the font that comes with matplotlib, which is the same on every machine."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

from matplotlib import get_data_path
from matplotlib.ft2font import FT2Font, LoadFlags
from matplotlib.textpath import TextPath

from analysis.formats.text import code_point, one_line

LEADING, DIGIT_HEIGHT = 1.25, 0.73
PIECE = re.compile(r"[^ |\]]*[ |\]]|[^ |\]]+")


@cache
def _font(bold: bool) -> FT2Font:
    font = FT2Font(str(Path(get_data_path(), "fonts/ttf", f"DejaVuSans{'-Bold' * bold}.ttf")))
    font.set_size(1, 72)
    return font


@cache
def _advance(character: str, bold: bool) -> float:
    return _font(bold).load_char(ord(character), LoadFlags.NO_HINTING).linearHoriAdvance / 65536


@cache
def _characters() -> frozenset[int]:
    return frozenset(_font(False).get_charmap().keys() & _font(True).get_charmap().keys())


def legible(text: str) -> str:
    """Spell characters that the font lacks as code points, since empty boxes would all look alike."""
    composed = unicodedata.normalize("NFC", one_line(text))
    return "".join(each if ord(each) in _characters() else code_point(each) for each in composed)


def has_glyphs(text: str) -> bool:
    return all(ord(each) in _characters() for each in unicodedata.normalize("NFC", one_line(text)))


@lru_cache(maxsize=4096)
def width(text: str, size: float, *, bold: bool = False) -> float:
    """Measure the longest line, in points."""
    return size * max(sum(_advance(each, bold) for each in legible(line)) for line in text.split("\n"))


@cache
def outline(number: str, size: float) -> TextPath:
    """Give a number as a shape about its centre, in points. Shapes are far quicker to draw than texts."""
    return TextPath((-width(number, size) / 2, -DIGIT_HEIGHT * size / 2), number, size)


def height(text: str, size: float) -> float:
    return (text.count("\n") + 1) * size * LEADING


def wrap(text: str, room: float, size: float, *, bold: bool = False) -> str:
    return "\n".join(broken(legible(text), lambda line: width(line, size, bold=bold) <= room))


def broken(text: str, fits: Callable[[str], bool]) -> list[str]:
    """Break a text into lines that fit: between words, and within any word that is longer than a line."""
    lines = [""]
    for piece in PIECE.findall(text):
        for part in [piece] if fits(piece.rstrip()) else piece:
            is_mark = unicodedata.category(part[0]).startswith("M")
            if lines[-1] and not is_mark and not fits((lines[-1] + part).rstrip()):
                lines.append("")
            lines[-1] += part
    return [line.rstrip() for line in lines]
