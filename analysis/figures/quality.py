"""Quality against diversity, with a line for each decoder."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from analysis.figures.decoders import FAMILIES, Line, lines_of
from analysis.figures.placement import MARKER, place
from analysis.figures.sheet import COLUMN, GREY, PAGE, TEXT, TINY, Sheet, spread
from analysis.figures.text_layout import height, width, wrap

# From Okabe and Ito's palette. A family looks the same in every figure.
COLOURS = dict(zip(FAMILIES, ["#0072b2", "#009e73", "#d55e00", "#cc79a7", "#e69f00", "#555555"], strict=True))
MARKERS = dict(zip(FAMILIES, "os^DvP", strict=True))
DASHES = ["-", "--", ":", "-."]
NUMBERS = [axis + end for axis in ("diversity", "quality") for end in ("", "_low", "_high")]


def draw(sheet: Sheet, data: pd.DataFrame, quality_label: str, diversity_label: str) -> None:
    data = data.assign(**{key: data[key].astype("Float64").astype(float) for key in NUMBERS})
    splits = list(data["split"].unique())
    systems = data.drop_duplicates("system")
    lines = lines_of(zip(systems["system"], systems["decoder"].fillna(""), strict=True))
    looks = _looks(lines)
    known = data[["diversity", "quality"]].abs().lt(np.inf).all(axis="columns")
    limits = _limits(data[known], "diversity"), _limits(data[known], "quality")

    sheet.begin(COLUMN if len(splits) == 1 and len(systems) <= 8 else PAGE)
    keys = [(line.label, look) for line, look in zip(lines, looks, strict=True) if line.label]
    sheet.y = sheet.legend(keys, 0, sheet.y, sheet.width, lines=True) + 3
    across = 1 if len(systems) > 24 else min(2, len(splits))
    tall = 260.0 if across == 1 and len(systems) > 8 else 205.0 if len(systems) > 8 else 160.0
    y_label = wrap(quality_label, tall, TEXT)
    lefts, wide = spread(height(y_label, TEXT) + 32, sheet.width - 8, across, gap=12)
    x_label = wrap(diversity_label, wide, TEXT)
    for start in range(0, len(splits), across):
        band = splits[start : start + across]
        sheet.headings(band, lefts, wide)
        sheet.text(0, sheet.y + tall / 2, y_label, TEXT, rotation=90, rotation_mode="anchor", ha="center")
        for split, left in zip(band, lefts, strict=False):
            axes = sheet.panel(left, wide, tall)
            axes.set(xlim=limits[0], ylim=limits[1])
            axes.locator_params(nbins=6, steps=[1, 2, 5, 10])
            axes.tick_params(labelleft=left == lefts[0])
            axes.grid(color="#f0f0f0")
            _panel(axes, data[known & (data["split"] == split)], lines, looks, (wide, tall))
            sheet.text(left + wide / 2, sheet.y + tall + 17, x_label, TEXT, ha="center")
        sheet.y += tall + 23 + height(x_label, TEXT)
    if not known.all():
        absent = "; ".join(f"{row['system']} ({row['split']})" for row in data[~known].to_dict("records"))
        sheet.paragraph(f"Not drawn, because a value is undefined: {absent}.", TINY, color=GREY)


def _looks(lines: list[Line]) -> list[dict[str, Any]]:
    """Style each line. Colour and marker tell the family; dashes and hollow markers tell its lines apart."""
    looks = []
    models = list(dict.fromkeys(line.model for line in lines if line.family))
    for line in lines:
        kin = [other for other in lines if other.family == line.family]
        kin.sort(key=lambda other: models.index(other.model) if other.family else 0)
        turn = kin.index(line) if line.family else 0
        colour = COLOURS.get(line.family, "#1a1a1a")
        looks.append(
            {
                "color": colour,
                "marker": MARKERS.get(line.family, "X"),
                "linestyle": DASHES[turn % 4] if len(line.points) > 1 else "none",
                "fillstyle": ["full", "none", "left", "bottom", "right"][turn % 5],
                "markerfacecoloralt": "white",
                "markersize": 4.5,
                "markeredgewidth": 0.8,
                "linewidth": 1.1,
            }
        )
    return looks


def _limits(data: pd.DataFrame, axis: str) -> tuple[float, float]:
    values = data[[axis, f"{axis}_low", f"{axis}_high"]].to_numpy(float)
    values = values[np.isfinite(values)]
    if not values.size:
        return 0, 1
    margin = 0.08 * np.ptp(values) or 0.1
    return values.min() - margin, values.max() + margin


def _panel(
    axes: Axes,
    data: pd.DataFrame,
    lines: list[Line],
    looks: list[dict[str, Any]],
    size: tuple[float, float],
) -> None:
    labels, paths = [], []
    found = data.set_index("system")
    for line, look in zip(lines, looks, strict=True):
        rows = found.loc[[system for system in line.points if system in found.index]]
        if rows.empty:
            continue
        faint: dict[str, Any] = {"color": look["color"], "alpha": 0.25, "linewidth": 0.6, "zorder": 1}
        axes.hlines(rows["quality"], rows["diversity_low"], rows["diversity_high"], **faint)
        axes.vlines(rows["diversity"], rows["quality_low"], rows["quality_high"], **faint)
        axes.plot(rows["diversity"], rows["quality"], **look)
        labels += [(line.points[system], look["color"]) for system in rows.index]
        paths.append(rows[["diversity", "quality"]].to_numpy(float))
    if paths:
        _label(axes, labels, paths, size)


def _label(axes: Axes, labels: list[tuple[str, str]], paths: list[Any], size: tuple[float, float]) -> None:
    origin, end = np.array([axes.get_xlim(), axes.get_ylim()]).T
    scale = size / (end - origin)
    paths = [(path - origin) * scale for path in paths]
    points = np.concatenate(paths)
    along = [np.linspace(a, b, 16) for path in paths for a, b in pairwise(path)]
    texts = [wrap(text, 80, TINY) for text, _ in labels]
    sizes = np.array([(width(text, TINY), height(text, TINY)) for text in texts])
    centres = place(points, sizes, np.concatenate([points, *along]), size)
    for text, (_, colour), point, centre, half in zip(texts, labels, points, centres, sizes / 2, strict=True):
        # The palette's lighter colours are too pale for small letters.
        red, green, blue = (0.7 * part for part in to_rgb(colour))
        x, y = origin + centre / scale
        axes.text(x, y, text, size=TINY, color=(red, green, blue), ha="center", va="center")
        nearest = np.clip(point, centre - half, centre + half)
        if np.linalg.norm(nearest - point) > MARKER + 3:
            axes.plot(*(origin + np.array([point, nearest]) / scale).T, color="#555555", lw=0.35, zorder=1.5)
