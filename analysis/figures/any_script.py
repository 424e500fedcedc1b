"""Set people's and systems' texts in whatever script they have, with the fonts that are installed."""

import unicodedata
from contextlib import suppress
from functools import cache
from pathlib import Path

from matplotlib.font_manager import FontProperties, findSystemFonts, fontManager
from matplotlib.ft2font import FT2Font
from matplotlib.patches import PathPatch
from matplotlib.textpath import TextPath, text_to_path
from matplotlib.transforms import Affine2D

from analysis.figures.sheet import INK, Sheet
from analysis.figures.text_layout import LEADING, broken, has_glyphs
from analysis.formats.text import code_point, one_line

OWN_FAMILY = "DejaVu Sans"
ASCENT = 0.9


class Passage:
    """A text that is broken into lines of at most `room` points."""

    def __init__(self, text: str, room: float, size: float, *, bold: bool = False) -> None:
        given = unicodedata.normalize("NFC", one_line(text))
        families = {each: _family_with(each) for each in given}
        self.room, self.size, self.is_right_to_left = room, size, _is_right_to_left(given)
        names = dict.fromkeys([OWN_FAMILY, *filter(None, families.values())])
        self.font = FontProperties(family=list(names), size=size, weight="bold" if bold else "normal")
        legible = "".join(each if families[each] else code_point(each) for each in given)
        self.lines = broken(legible, lambda line: self._width(line) <= room)
        self.width = max(map(self._width, self.lines))
        self.height = len(self.lines) * size * LEADING

    def _width(self, line: str) -> float:
        return text_to_path.get_text_width_height_descent(line, self.font, ismath=False)[0] if line else 0

    def draw(self, sheet: Sheet, left: float, top: float, color: str = INK) -> None:
        for place, each in enumerate(self.lines):
            x = left + (self.room - self._width(each)) * self.is_right_to_left
            y = top + (place * LEADING + ASCENT) * self.size
            # Without this mark, a line that starts with a Latin word would run from the left.
            line = "\N{RIGHT-TO-LEFT MARK}" * self.is_right_to_left + each
            if has_glyphs(line):
                sheet.text(x, y, line, self.size, va="baseline", color=color, fontproperties=self.font)
                continue
            # Outlines show in every reader, which is not so of all fonts once they are embedded in a PDF.
            shape = TextPath((0, 0), line, prop=self.font)
            placed = Affine2D().scale(1, -1).translate(x, y).transform_path(shape)
            sheet.add(PathPatch(placed, facecolor=color, linewidth=0, snap=False))


def _is_right_to_left(text: str) -> bool:
    strong = (kind for kind in map(unicodedata.bidirectional, text) if kind in ("L", "R", "AL"))
    return next(strong, "L") != "L"


@cache
def _family_with(character: str) -> str | None:
    """Name a font that has this character, and for choice a Noto Sans."""
    if has_glyphs(character):
        return OWN_FAMILY
    return next((name for name, path in _installed() if FT2Font(path).get_char_index(ord(character))), None)


@cache
def _installed() -> list[tuple[str, str]]:
    # matplotlib keeps its list for good, so it may lack fonts that are new, and have some that are gone.
    for path in sorted({*findSystemFonts()} - {font.fname for font in fontManager.ttflist}):
        with suppress(OSError, RuntimeError, ValueError):  # It cannot draw all fonts, such as coloured ones.
            fontManager.addfont(path)
    # Its font of last resort has every character, as a placeholder.
    plain = {
        (font.name, font.fname)
        for font in fontManager.ttflist
        if (font.style, font.weight) == ("normal", 400) and not font.name.startswith("Last Resort")
        if Path(font.fname).is_file()
    }
    return sorted(plain, key=lambda font: (font[0] != "Noto Sans CJK SC", "Noto Sans" not in font[0], font))
