"""A figure laid out from top to bottom, in points.

matplotlib's layout solver differs in its last digits from run to run, which would change the files.
"""

from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox

from analysis.figures.content import Content
from analysis.figures.text_layout import LEADING, height, width, wrap

COLUMN, PAGE = 234.0, 480.0
MARGIN = 4.0
NAME_ROOM = 135
TEXT, SMALL, TINY = 8.0, 7.0, 6.0
INK, GREY, BLUE = "#1a1a1a", "#555555", "#0072b2"
CODE_POINTS = "[U+...] is the Unicode number of a character that the font lacks."


class Sheet:
    def __init__(self, content: Content, *, is_raster: bool = False) -> None:
        self.content, self.is_raster = content, is_raster
        self.figure = Figure()
        self.width = 0.0
        self.y = 0.0
        """How far down the sheet is filled."""
        self._inches = Affine2D()
        self._points = self._inches + self.figure.dpi_scale_trans
        self._panels: list[tuple[Axes, Bbox]] = []

    def begin(self, full_width: float) -> None:
        self.width = full_width - 2 * MARGIN
        if self.content.title:
            self.paragraph(self.content.title, TEXT + 1, bold=True)
        for warning in self.content.warnings:
            text = wrap(warning, self.width - 8, SMALL, bold=True)
            band = height(text, SMALL) + 5
            self.add(Rectangle((0, self.y), self.width, band, facecolor="#fff1e0", linewidth=0, zorder=0))
            self.text(4, self.y + band / 2, text, SMALL, va="center", weight="bold", color="#8a2500")
            self.y += band + 2
        self.y += 3

    def add(self, artist: Artist) -> None:
        artist.set_transform(self._points)
        self.figure.add_artist(artist)

    def text(self, x: float, y: float, text: str, size: float, **look: Any) -> None:
        """Place text that has been through `wrap`."""
        options: dict[str, Any] = {"va": "top", "linespacing": LEADING} | look
        self.add(Text(x, y, text, fontsize=size, **options))

    def paragraph(self, text: str, size: float, *, bold: bool = False, color: str = INK) -> None:
        text = wrap(text, self.width, size, bold=bold)
        self.text(0, self.y, text, size, weight="bold" if bold else "normal", color=color)
        self.y += height(text, size) + 3

    def legend(
        self,
        entries: Sequence[tuple[str, dict[str, Any]]],
        left: float,
        top: float,
        room: float,
        *,
        lines: bool,
    ) -> float:
        """Draw keys, as lines or as swatches, that flow like words, and say where they end."""
        key = 22 if lines else 9
        x, bottom = 0.0, top
        for label, look in entries:
            text = wrap(label, room - key - 3, SMALL)
            needed = key + 3 + width(text, SMALL)
            if x and x + needed > room:
                x, top = 0, bottom
            if lines:
                xs = [left + x + key * share for share in (0, 0.5, 1)]
                self.add(Line2D(xs, [top + 4] * 3, markevery=[1], **look))
            else:
                self.add(Rectangle((left + x, top + 0.5), key, 7, **look))
            self.text(left + x + key + 3, top, text, SMALL)
            x, bottom = x + needed + 8, max(bottom, top + height(text, SMALL) + 2)
        return bottom

    def headings(self, texts: Sequence[str], lefts: Sequence[float], room: float) -> None:
        wrapped = [wrap(text, room, TEXT) for text in texts]
        for text, left in zip(wrapped, lefts, strict=False):
            self.text(left + room / 2, self.y, text, TEXT, ha="center")
        self.y += max(height(text, TEXT) for text in wrapped) + 2

    def panel(self, left: float, wide: float, tall: float) -> Axes:
        axes = self.figure.add_axes((0, 0, 1, 1))
        self._panels.append((axes, Bbox.from_bounds(left, self.y + tall, wide, -tall)))
        return axes

    def finish(self) -> Figure:
        notes = [*self.content.notes]
        if any("[U+" in text.get_text() for text in self.figure.findobj(Text)):
            notes.append(CODE_POINTS)
        if notes:
            self.paragraph(" ".join(notes), TINY, color=GREY)
        if self.content.signature:
            self.paragraph(f"Signature: {self.content.signature}", TINY - 0.5, color=GREY)
        self.figure.set_size_inches((self.width + 2 * MARGIN) / 72, (self.y + 2 * MARGIN) / 72)
        self._inches.scale(1, -1).translate(MARGIN, self.y + MARGIN).scale(1 / 72)
        for axes, box in self._panels:
            corners = (self._points + self.figure.transFigure.inverted()).transform(box.get_points())
            axes.set_position(Bbox(corners))
        return self.figure


class Rows:
    """Panels with a row for each system, which is named once at the left."""

    def __init__(self, systems: Sequence[str], least_height: float) -> None:
        self.names = {system: wrap(str(system), NAME_ROOM, SMALL) for system in systems}
        self.left = max(width(name, SMALL) for name in self.names.values()) + 7
        self.middle: dict[str, float] = {}
        self.height = 0.0
        for system, name in self.names.items():
            tall = max(least_height, height(name, SMALL) + 3)
            self.middle[system] = self.height + tall / 2
            self.height += tall

    def name(self, sheet: Sheet) -> None:
        for system, name in self.names.items():
            sheet.text(self.left - 6, sheet.y + self.middle[system], name, SMALL, ha="right", va="center")

    def panel(self, sheet: Sheet, left: float, wide: float) -> Axes:
        """Add axes whose y is in points from their top."""
        axes = sheet.panel(left, wide, self.height + 2)
        axes.set(ylim=(self.height + 2, 0), yticks=[])
        axes.spines["left"].set_visible(False)
        axes.grid(axis="x")
        return axes


def columns(panels: int) -> int:
    return 2 if panels == 4 else min(panels, 3)


def spread(left: float, right: float, count: int, gap: float) -> tuple[list[float], float]:
    """Give the left edges and the width of panels side by side."""
    wide = (right - left - gap * (count - 1)) / count
    return [left + index * (wide + gap) for index in range(count)], wide
