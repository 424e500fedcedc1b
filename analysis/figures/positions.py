"""Where in the picture the targets of each location word lie."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.figures.sheet import GREY, PAGE, SMALL, TEXT, Sheet, spread

ACROSS = 4


def draw(sheet: Sheet, data: pd.DataFrame) -> None:
    sheet.begin(PAGE)
    lefts, wide = spread(1, sheet.width - 1, ACROSS, gap=10)
    tall = 0.75 * wide
    for system, frame in data.groupby("system", sort=False):
        sheet.paragraph(str(system), TEXT, bold=True)
        rows = frame.to_dict("records")
        for start in range(0, len(rows), ACROSS):
            band = rows[start : start + ACROSS]
            sheet.headings([row["word"] for row in band], lefts, wide)
            for row, left in zip(band, lefts, strict=False):
                axes = sheet.panel(left, wide, tall)
                edges = np.linspace(0, 1, len(row["cells"]) + 1)
                axes.pcolormesh(
                    edges, edges, row["cells"], cmap="Blues", vmin=0, vmax=row["cells"].max() or 1
                )
                axes.set(xlim=(0, 1), ylim=(1, 0), xticks=[], yticks=[])
                axes.spines[:].set_visible(True)
                look: dict[str, Any] = {"color": "#d55e00", "linewidth": 0.6}
                axes.plot([row["x_low"], row["x_high"]], [row["y"]] * 2, **look)
                axes.plot([row["x"]] * 2, [row["y_low"], row["y_high"]], **look)
                axes.plot(row["x"], row["y"], "P", color="#d55e00", markersize=6, mec="white", mew=0.5)
                count = f"n = {row['n']:,}"
                sheet.text(left + wide / 2, sheet.y + tall + 3, count, SMALL, ha="center", color=GREY)
            sheet.y += tall + 18
