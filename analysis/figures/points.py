"""One measure of each system, as a point with its interval."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from analysis.figures import Scale, estimate_text
from analysis.figures.sheet import BLUE, COLUMN, GREY, PAGE, SMALL, TINY, Rows, Sheet, columns, spread
from analysis.figures.text_layout import height, width, wrap


def draw(sheet: Sheet, data: pd.DataFrame, scale: Scale) -> None:
    data = data.assign(
        **{key: data[key].astype("Float64").astype(float) for key in ("estimate", "low", "high")}
    )
    splits = list(data["split"].unique())
    rows = Rows(list(data["system"].unique()), least_height=20)
    sheet.begin(COLUMN if len(splits) == 1 and rows.left < 90 else PAGE)
    across = columns(len(splits))
    lefts, wide = spread(rows.left + 2, sheet.width - 11, across, gap=24)
    axis = wrap(sheet.content.title, wide, SMALL)
    for start in range(0, len(splits), across):
        band = splits[start : start + across]
        sheet.headings(band, lefts, wide)
        rows.name(sheet)
        for split, left in zip(band, lefts, strict=False):
            _panel(rows.panel(sheet, left, wide), rows, data[data["split"] == split], scale, wide)
            sheet.text(left + wide / 2, sheet.y + rows.height + 18, axis, SMALL, ha="center")
        sheet.y += rows.height + 24 + height(axis, SMALL)


def _panel(axes: Axes, rows: Rows, data: pd.DataFrame, scale: Scale, wide: float) -> None:
    least, most = scale or (0, 1)
    if scale:
        axes.xaxis.set_major_locator(MaxNLocator(7 if wide > 120 else 3, integer=most - least > 1))
    else:
        ticks = range(0, 101, 25 if wide > 120 else 50)
        axes.set_xticks([tick / 100 for tick in ticks], [f"{tick}%" for tick in ticks])
    axes.set_xlim(least, most)
    ys = data["system"].map(rows.middle)
    axes.hlines(ys, least, most, color="#e6e6e6", linewidth=0.5, zorder=0)
    axes.hlines(ys, data["low"], data["high"], color=BLUE, linewidth=1.1, clip_on=False)
    for key, marker in (("low", "|"), ("high", "|"), ("estimate", "o")):
        axes.plot(data[key], ys, marker, color=BLUE, markersize=4, clip_on=False)
    for x, y, n in zip(data["estimate"], ys, data["n"], strict=True):
        if pd.isna(x):
            axes.text((least + most) / 2, y - 2, "no data", size=TINY, color=GREY, ha="center")
            continue
        label = estimate_text(x, scale) + ("" if pd.isna(n) else f" (n = {n:.0f})")
        half = (most - least) * width(label, TINY) / wide / 2
        axes.text(min(max(x, least + half), most - half), y - 4, label, size=TINY, ha="center")
