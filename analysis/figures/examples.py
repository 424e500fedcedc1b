"""Targets in their pictures, each with what some systems said of it underneath."""

from collections.abc import Mapping
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from PIL import Image

from analysis.examples import Box, Scene
from analysis.figures.any_script import Passage
from analysis.figures.sheet import COLUMN, GREY, INK, PAGE, SMALL, TINY, Sheet, spread

DOTS_AN_INCH = 200
"""Of a photograph. PDF and SVG hold it without loss, so this decides their size."""
YELLOW, BLANK = "#ffe14d", "#d9dce1"
TALLEST = 0.8
"""A picture's height, as a share of its column's width."""
INDENT = 6.0


def draw(sheet: Sheet, data: pd.DataFrame, scenes: Mapping[str, Scene], width: str) -> None:
    sheet.begin(PAGE if width == "page" else COLUMN)
    targets = [rows for _, rows in data.groupby("ref_id", sort=False)]
    across = _across(len(targets), width)
    lefts, wide = spread(1, sheet.width - 1, across, gap=9)
    for start in range(0, len(targets), across):
        band = targets[start : start + across]
        shown = [scenes[rows["ref_id"].iloc[0]] for rows in band]
        tall = wide * min(TALLEST, max(each.size[1] / each.size[0] for each in shown))
        for scene, left in zip(shown, lefts, strict=False):
            _picture(sheet, scene, left, wide, tall)
        sheet.y += tall + 3
        sheet.y = max(_texts(sheet, rows, left, wide) for rows, left in zip(band, lefts, strict=False)) + 6


def _across(count: int, width: str) -> int:
    if width != "page":
        return min(count, 2)
    return 4 if count % 4 == 0 and count % 3 else min(count, 3)


def _picture(sheet: Sheet, scene: Scene, left: float, wide: float, tall: float) -> None:
    (width, height), scale = scene.size, min(wide / scene.size[0], tall / scene.size[1])
    axes = sheet.panel(left, width * scale, tall)
    axes.set_axis_off()
    if scene.content:
        dots, smoothing = (2 * DOTS_AN_INCH, "hanning") if sheet.is_raster else (DOTS_AN_INCH, "none")
        pixels = _reduced(scene.content, max(width, height) * scale * dots / 72)
        axes.imshow(np.asarray(pixels), extent=(0, width, height, 0), aspect="auto", interpolation=smoothing)
    else:
        axes.add_patch(Rectangle((0, 0), width, height, facecolor=BLANK, linewidth=0))
        for other in scene.others:
            _frame(axes, other, scene.size, GREY, 0.4)
    # Light between dark shows on any photograph, and in grey.
    _frame(axes, scene.box, scene.size, "black", 2.8)
    _frame(axes, scene.box, scene.size, YELLOW, 1.4)
    # A low picture stands on the same line as its neighbours.
    axes.set(xlim=(0, width), ylim=(height, height - tall / scale))


def _reduced(content: bytes, side: float) -> Image.Image:
    with Image.open(BytesIO(content)) as stored:
        pixels = stored.convert("RGB")
    pixels.thumbnail((round(side), round(side)), Image.Resampling.LANCZOS)
    return pixels


def _frame(axes: Axes, box: Box, size: tuple[int, int], color: str, line: float) -> None:
    (x, y), (right, bottom) = np.clip([box[:2], np.add(box[:2], box[2:])], 0, size)
    look: dict[str, Any] = {"fill": False, "edgecolor": color, "linewidth": line, "clip_on": False}
    axes.add_patch(Rectangle((x, y), right - x, bottom - y, snap=False, **look))


def _texts(sheet: Sheet, rows: pd.DataFrame, left: float, wide: float) -> float:
    """Write a target's id and each system's texts, and say how far down they reach."""
    heading = Passage(f"Target {rows['ref_id'].iloc[0]}", wide, TINY)
    heading.draw(sheet, left, sheet.y, GREY)
    y = sheet.y + heading.height
    for system, own in rows.groupby("system", sort=False):
        y = _name(sheet, str(system), own["result"].iloc[0], left, y + 2, wide)
        indent = INDENT * (len(own) > 1)
        for text in own["text"]:
            is_said = isinstance(text, str) and bool(text.strip())
            stand_in = "(empty)" if isinstance(text, str) else "(no text)"
            said = Passage(text if is_said else stand_in, wide - indent, SMALL)
            if indent:
                dot = left + (wide - indent + 2) * said.is_right_to_left
                Passage("\N{BULLET}", indent, SMALL).draw(sheet, dot, y, GREY)
            said.draw(sheet, left + indent * (not said.is_right_to_left), y, INK if is_said else GREY)
            y += said.height
    return y


def _name(sheet: Sheet, system: str, result: str, left: float, y: float, wide: float) -> float:
    """Write a system's name with its result, on one line if both fit, and say how far down they reach."""
    name, beside = Passage(system, wide, TINY, bold=True), Passage(result, wide, TINY)
    name.draw(sheet, left, y)
    if not result:
        return y + name.height
    is_one_way = not (name.is_right_to_left or beside.is_right_to_left)
    if is_one_way and len(name.lines) == 1 and name.width + 5 + beside.width <= wide:
        beside.draw(sheet, left + name.width + 5, y, GREY)
        return y + name.height
    beside.draw(sheet, left, y + name.height, GREY)
    return y + name.height + beside.height
