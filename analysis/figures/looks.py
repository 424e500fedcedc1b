"""The gap between two systems at each look, against the boundaries that would end the study."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from analysis.figures.sheet import BLUE, GREY, PAGE, SMALL, Sheet, columns, spread

GAP: dict[str, Any] = {"color": BLUE, "linewidth": 1.1, "marker": "o", "markersize": 3.5}
OUTER: dict[str, Any] = {"color": "#b34700", "linewidth": 0.8, "linestyle": "--", "marker": "_"}
INNER: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "linestyle": ":", "marker": "_"}
TALL, MOST_PAIRS = 95, 15


def draw(sheet: Sheet, data: pd.DataFrame, looks: int, unit: str) -> None:
    every = [rows for _, rows in data.groupby(["split", "a", "b"], sort=False)]
    pairs = every[:MOST_PAIRS]
    sheet.begin(PAGE)
    keys = [(f"Gap, in {unit}", GAP), ("Differs beyond", OUTER), ("Given up within", INNER)]
    sheet.y = sheet.legend(keys, 0, sheet.y, sheet.width, lines=True) + 3
    across = columns(len(pairs))
    lefts, wide = spread(26, sheet.width - 4, across, gap=30)
    for start in range(0, len(pairs), across):
        band = pairs[start : start + across]
        sheet.headings(["{a} less {b}, in {split}".format_map(rows.iloc[0]) for rows in band], lefts, wide)
        for rows, left in zip(band, lefts, strict=False):
            _panel(sheet.panel(left, wide, TALL), rows, looks)
            sheet.text(left + wide / 2, sheet.y + TALL + 15, "Look", SMALL, ha="center")
        sheet.y += TALL + 29
    if len(every) > len(pairs):
        sheet.paragraph(f"These are the first {len(pairs)} of {len(every)} pairs. The table has all.", SMALL)


def _panel(axes: Axes, rows: pd.DataFrame, looks: int) -> None:
    axes.set(xlim=(0.5, looks + 0.5), xticks=range(1, looks + 1))
    axes.yaxis.set_major_locator(MaxNLocator(5, symmetric=True))
    axes.axhline(0, color="#cccccc", linewidth=0.5)
    inner = rows["futility_margin"].where(rows["futility_margin"] > 0)
    for side in (-1, 1):
        axes.plot(rows["look"], side * rows["margin"], **OUTER)
        axes.plot(rows["look"], side * inner, **INNER)
    axes.plot(rows["look"], rows["difference"], **GAP)
