"""Shares as bars with intervals: a row for each level, and in it a bar for each system."""

from itertools import cycle
from typing import Any

import pandas as pd
from matplotlib.ticker import MaxNLocator

from analysis.figures.sheet import GREY, INK, PAGE, SMALL, TINY, Sheet, spread
from analysis.figures.text_layout import has_glyphs, height, width, wrap
from analysis.tables import percent

COLOURS = ("#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#f0e442", "#d55e00", "#999999")
HATCHES = ("", "/" * 6, "." * 4, "\\" * 6, "x" * 5, "o" * 3)
"""They tell systems apart in grey. Their number differs from the colours', so that pairs do not repeat."""
BAR, GAP = 8.0, 4.0


def draw(sheet: Sheet, data: pd.DataFrame, axis: str) -> None:
    sheet.begin(PAGE)
    looks = {
        system: {"facecolor": colour, "hatch": hatch, "hatchcolor": GREY}
        for system, colour, hatch in zip(data["system"].unique(), cycle(COLOURS), cycle(HATCHES))
    }
    keys: list[tuple[str, dict[str, Any]]] = [(name, look | {"linewidth": 0}) for name, look in looks.items()]
    if "chance" in data:
        keys.append(("if independent", {"facecolor": "none", "edgecolor": INK, "linewidth": 0.5}))
    sheet.y = sheet.legend(keys, 0, sheet.y, sheet.width, lines=False) + 3
    panels = [rows for _, rows in data.groupby("panel", sort=False)]
    across = min(2, len(panels))
    lefts, wide = spread(0, sheet.width - 8, across, gap=14)
    for start in range(0, len(panels), across):
        band = panels[start : start + across]
        if band[0]["panel"].iloc[0]:
            sheet.headings([rows["panel"].iloc[0] for rows in band], lefts, wide)
        heights = [_panel(sheet, rows, looks, left, wide) for rows, left in zip(band, lefts, strict=False)]
        sheet.y += max(heights) + 19
    if axis:
        sheet.text(sheet.width / 2, sheet.y - 2, axis, SMALL, ha="center")
        sheet.y += 13


def _panel(sheet: Sheet, data: pd.DataFrame, looks: dict[str, Any], left: float, wide: float) -> float:
    stand_ins = dict(zip(data["level"], data.get("stand_in", data["level"]), strict=True))
    names = {
        level: wrap(level if has_glyphs(level) else other, wide / 3.2, SMALL)
        for level, other in stand_ins.items()
    }
    indent = max(45, *(width(name, SMALL) + 6 for name in names.values()))
    row = max(BAR * len(looks), *(height(name, SMALL) for name in names.values())) + GAP
    tall, room = row * len(names), wide - indent - 70
    axes = sheet.panel(left + indent, room, tall)
    reach = float(data.filter(["estimate", "high", "chance"]).max().max())
    axes.set(xlim=(0, min(1, 1.05 * reach) if reach > 0 else 1), ylim=(tall, 0), yticks=[])
    axes.xaxis.set_major_locator(MaxNLocator(5 if room > 150 else 3, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    axes.grid(axis="x")
    for at, (level, rows) in enumerate(data.groupby("level", sort=False)):
        middle = (at + 0.5) * row
        sheet.text(left + indent - 4, sheet.y + middle, names[level], SMALL, ha="right", va="center")
        for place, bar in enumerate(rows.to_dict("records")):
            y = middle + (place - (len(rows) - 1) / 2) * BAR
            label = f"{percent(bar['estimate'])} (n = {bar['n']:,})" if bar["n"] else "no data"
            sheet.text(left + indent + room + 4, sheet.y + y, label, TINY, va="center", color=GREY)
            if not bar["n"]:
                continue
            axes.barh(y, bar["estimate"], BAR - 1, linewidth=0, **looks[bar["system"]])
            axes.plot([bar["low"], bar["high"]], [y, y], "|-", color=INK, linewidth=0.7, ms=3, mew=0.7)
            if "chance" in bar:
                axes.barh(y, bar["chance"], BAR - 1, fill=False, edgecolor=INK, linewidth=0.5)
    return tall
