"""Lines along a number, such as an epoch or a decoder's parameter, in a grid of panels."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from analysis.figures.quality import COLOURS, DASHES, MARKERS
from analysis.figures.sheet import COLUMN, PAGE, SMALL, Sheet, spread
from analysis.figures.text_layout import height, wrap

TALL, MOST_ACROSS, MOST_TICKS = 82.0, 4, 6


def draw(sheet: Sheet, data: pd.DataFrame, from_zero: bool) -> None:
    """Draw a row of panels for each pair of axis labels. Panels with one y label share its scale."""
    panels = list(data["panel"].unique())
    sheet.begin(COLUMN if len(panels) == 1 else PAGE)
    looks = _looks(list(data["line"].unique()))
    sheet.y = sheet.legend(list(looks.items()), 0, sheet.y, sheet.width, lines=True) + 3
    y_labels = {label: wrap(label, TALL, SMALL) for label in data["y_label"].unique()}
    indent = max(height(label, SMALL) for label in y_labels.values()) + 28
    lefts, wide = spread(indent, sheet.width - 4, min(len(panels), MOST_ACROSS), gap=12)
    for start in range(0, len(panels), MOST_ACROSS):
        band = panels[start : start + MOST_ACROSS]
        sheet.headings(band, lefts, wide)
        for (x_label, y_label), rows in data.groupby(["x_label", "y_label"], sort=False):
            sideways: dict[str, Any] = {"rotation": 90, "rotation_mode": "anchor", "ha": "center"}
            sheet.text(0, sheet.y + TALL / 2, y_labels[y_label], SMALL, **sideways)
            under = wrap(str(x_label), wide, SMALL)
            for panel, left in zip(band, lefts, strict=False):
                axes = sheet.panel(left, wide, TALL)
                _scale_y(axes, data[data["y_label"] == y_label], from_zero)
                _scale_x(axes, rows)
                axes.grid(color="#f0f0f0")
                axes.tick_params(labelleft=left == lefts[0])
                _lines(axes, rows[rows["panel"] == panel], looks)
                sheet.text(left + wide / 2, sheet.y + TALL + 15, under, SMALL, ha="center")
            sheet.y += TALL + 23 + height(under, SMALL)


def _looks(lines: list[str]) -> dict[str, dict[str, Any]]:
    """Give each line its own dashes and marker as well as a colour, so that grey print tells them apart."""
    colours = [COLOURS[family] for family in ("sample", "nucleus", "top-k", "beam", "greedy")]
    styles = zip(lines, cycle(colours), cycle(MARKERS.values()), cycle(DASHES), cycle(["full", "none"]))
    return {
        line: {"color": colour, "marker": marker, "linestyle": dashes, "fillstyle": fill}
        | {"markersize": 3.5, "markeredgewidth": 0.8, "linewidth": 1.0}
        for line, colour, marker, dashes, fill in styles
    }


def _scale_y(axes: Axes, rows: pd.DataFrame, from_zero: bool) -> None:
    values = rows[["estimate", "low", "high"]].to_numpy(float)
    values = values[np.isfinite(values)] if np.isfinite(values).any() else np.array([0.0, 1.0])
    margin = 0.08 * (values.max() if from_zero else np.ptp(values)) or 0.1
    axes.set_ylim(0 if from_zero else values.min() - margin, values.max() + margin)
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))


def _scale_x(axes: Axes, rows: pd.DataFrame) -> None:
    xs = np.unique(rows["x"].to_numpy(float))
    margin = 0.08 * np.ptp(xs) or 0.5
    axes.set_xlim(xs[0] - margin, xs[-1] + margin)
    if len(xs) == 1 or (len(xs) <= MOST_TICKS and np.diff(xs).min() > np.ptp(xs) / MOST_TICKS):
        axes.set_xticks(xs)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=not (xs % 1).any()))
    axes.xaxis.set_major_formatter("{x:g}")


def _lines(axes: Axes, data: pd.DataFrame, looks: dict[str, dict[str, Any]]) -> None:
    for line, rows in data.sort_values("x").groupby("line", sort=False):
        x, estimate, low, high = rows[["x", "estimate", "low", "high"]].to_numpy(float).T
        look = looks[str(line)]
        axes.fill_between(x, low, high, color=look["color"], alpha=0.13, linewidth=0)
        axes.vlines(x, low, high, color=look["color"], alpha=0.6, linewidth=0.6)
        axes.plot(x, estimate, **look)
