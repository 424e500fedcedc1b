"""Panels with a row for each system, named once at the left."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from analysis.figures.sheet import SMALL, Sheet
from analysis.figures.text_layout import height, width, wrap

NAME_ROOM = 135


class Rows:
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
        """Axes whose y is in points from their top."""
        axes = sheet.panel(left, wide, self.height + 2)
        axes.set(ylim=(self.height + 2, 0), yticks=[])
        axes.spines["left"].set_visible(False)
        axes.grid(axis="x")
        return axes
