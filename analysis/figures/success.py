"""Task success of each system, as a point with its interval."""

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from analysis.figures.chart import Chart
from analysis.tables import percent

if TYPE_CHECKING:
    from analysis.figures.sheet import Sheet


def task_success(data: pd.DataFrame, *, notes: list[str], title: str = "Task success") -> Chart:
    """`data` has split, system, n, and estimate, low and high as shares from 0 to 1."""
    values = [
        f"{row['system']} on {row['split']}: {_value(row['estimate'])}." for row in data.to_dict("records")
    ]
    alt = " ".join([f"{title} of each system, as points with intervals.", *values])
    return Chart(title.lower().replace(" ", "_"), title, data, notes, alt=alt, draw=partial(_draw, title))


def _value(share: float) -> str:
    return "no data" if pd.isna(share) else percent(share)


def _draw(title: str, sheet: "Sheet", data: pd.DataFrame) -> None:
    from analysis.figures.lettering import width
    from analysis.figures.rows import Rows
    from analysis.figures.sheet import BLUE, COLUMN, GREY, PAGE, SMALL, TINY, columns, spread

    data = data.assign(
        **{key: data[key].astype("Float64").astype(float) for key in ("estimate", "low", "high")}
    )
    splits = list(data["split"].unique())
    rows = Rows(list(data["system"].unique()), least_height=20)
    sheet.begin(COLUMN if len(splits) == 1 and rows.left < 90 else PAGE)
    across = columns(len(splits))
    lefts, wide = spread(rows.left + 2, sheet.width - 11, across, gap=24)
    for start in range(0, len(splits), across):
        band = splits[start : start + across]
        sheet.headings(band, lefts, wide)
        rows.name(sheet)
        for split, left in zip(band, lefts, strict=False):
            axes = rows.panel(sheet, left, wide)
            ticks = range(0, 101, 25 if wide > 120 else 50)
            axes.set_xticks(ticks, [f"{tick}%" for tick in ticks])
            axes.set_xlim(0, 100)
            for row in data[data["split"] == split].to_dict("records"):
                x, y = 100 * row["estimate"], rows.middle[row["system"]]
                axes.axhline(y, color="#e6e6e6", linewidth=0.5, zorder=0)
                if pd.isna(x):
                    axes.text(50, y - 2, "no data", size=TINY, color=GREY, ha="center")
                    continue
                ends = [100 * row["low"], 100 * row["high"]]
                axes.plot(ends, [y, y], "|-", color=BLUE, linewidth=1.1, markersize=4, clip_on=False)
                axes.plot(x, y, "o", color=BLUE, markersize=4, clip_on=False)
                label = percent(row["estimate"]) + ("" if pd.isna(row["n"]) else f" (n = {row['n']:.0f})")
                half = 50 * width(label, TINY) / wide
                axes.text(min(max(x, half), 100 - half), y - 4, label, size=TINY, ha="center")
            sheet.text(left + wide / 2, sheet.y + rows.height + 18, title, SMALL, ha="center")
        sheet.y += rows.height + 33
