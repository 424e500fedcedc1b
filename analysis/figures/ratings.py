"""How ratings are distributed, as stacked bars that diverge from the middle of the scale."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from analysis.figures.sheet import GREY, INK, PAGE, TEXT, TINY, Rows, Sheet, columns, spread
from analysis.figures.text_layout import has_glyphs, height, outline, width, wrap

# Orange against blue survives every common kind of colour blindness, and hatching survives a grey print.
WORST_TO_BEST = ["#b34700", "#f6b877", "#e2e2e2", "#92c5e8", "#08599c"]
LOW_TO_HIGH = ["#ece7f4", "#9e8fc4", "#43277a"]
"""One hue, for a scale with no better end."""
BAR = 10
KEY = "Numbers in bars are percent of answers. Bars meet at the middle of the scale"


def draw(sheet: Sheet, data: pd.DataFrame) -> None:
    data = data.assign(count=data["count"].fillna(0))
    splits, questions = list(data["split"].unique()), list(data["question"].unique())
    rows = Rows(list(data["system"].unique()), least_height=BAR + 2.5)
    sheet.begin(PAGE)
    # With a single split, questions go side by side so that many systems still fit a page.
    by_question = len(splits) == 1
    across = min(2, len(questions)) if by_question else columns(len(splits))
    lefts, wide = spread(rows.left, sheet.width - 2, across, gap=14)
    if by_question:
        sheet.headings(splits, lefts[:1], sheet.width - rows.left)
        runs = [[(question, splits[0]) for question in questions]]
    else:
        runs = [[(question, split) for split in splits] for question in questions]
    reach = _reach(data)
    most = data.groupby(["question", "split", "system"])["count"].sum().max()
    count_room = 4 + width(f"n = {most:.0f}", TINY)
    for run in runs:
        for start in range(0, len(run), across):
            band = run[start : start + across]
            room = wide if by_question else sheet.width - rows.left
            ends = [sheet.y]
            for (question, _), left in zip(band if by_question else band[: start == 0], lefts, strict=False):
                asked = data[data["question"] == question]
                suffix = " (lower is better)" if asked["better"].iloc[0] == "low" else ""
                title = wrap(f"{question}{suffix}", room, TEXT, bold=True)
                sheet.text(left, sheet.y, title, TEXT, weight="bold")
                keys = list(_scale(asked).values())
                ends.append(sheet.legend(keys, left, sheet.y + height(title, TEXT) + 2, room, lines=False))
            sheet.y = max(ends) + 1
            if not by_question:
                sheet.headings([split for _, split in band], lefts, wide)
            rows.name(sheet)
            for (question, split), left in zip(band, lefts, strict=False):
                asked = data[data["question"] == question]
                _bars(rows.panel(sheet, left, wide), rows, asked, split, reach, count_room, wide)
            sheet.y += rows.height + 24
    hatching = "; its worse half is hatched" * bool(data["better"].ne("neither").any())
    hatching += ", if it has one" * bool(hatching and data["better"].eq("neither").any())
    sheet.paragraph(f"{KEY}{hatching}.", TINY, color=GREY)


def _scale(asked: pd.DataFrame) -> dict[Any, tuple[str, dict[str, Any]]]:
    """Give the label and the look of each value, in ascending order."""
    has_ends = asked["better"].ne("neither").all()
    colours = LinearSegmentedColormap.from_list("ratings", WORST_TO_BEST if has_ends else LOW_TO_HIGH, N=257)
    points = asked.drop_duplicates("value").sort_values("value").to_dict("records")
    scale = {}
    for point, place in zip(points, np.linspace(0, 1, len(points)), strict=True):
        good = 1 - place if point["better"] == "low" else place
        look = {"facecolor": colours(good), "edgecolor": "white", "linewidth": 0.4}
        if has_ends and good < 0.499:
            look |= {"hatch": "/////", "hatchcolor": "#ffffff"}
        label = "" if pd.isna(point["label"]) else str(point["label"])
        scale[point["value"]] = (label if label and has_glyphs(label) else str(point["value"]), look)
    return scale


def _counts(data: pd.DataFrame, bars: list[str]) -> pd.DataFrame:
    """Count answers, with a row for each bar and a column for each value."""
    return data.groupby([*bars, "value"])["count"].sum().astype(float).unstack(fill_value=0)


def _left_of_middle(shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """Sum each row's lower half of the scale, with half of a middle point."""
    half, odd = divmod(shares.shape[1], 2)
    return np.asarray(shares[:, :half].sum(axis=1) + odd * shares[:, half] / 2)


def _reach(data: pd.DataFrame) -> tuple[float, float]:
    """Give the ends of an axis that all panels share, so that equal shares have equal lengths."""
    lefts: list[float] = []
    for _, asked in data.groupby("question"):
        counts = _counts(asked, ["split", "system"]).to_numpy()
        counts = counts[counts.any(axis=1)]
        lefts += _left_of_middle(100 * counts / counts.sum(axis=1, keepdims=True)).tolist()
    return -max(lefts, default=50) - 3, 103 - min(lefts, default=50)


def _bars(
    axes: Axes,
    rows: Rows,
    asked: pd.DataFrame,
    split: str,
    reach: tuple[float, float],
    count_room: float,
    wide: float,
) -> None:
    scale = _scale(asked)
    per_percent = (wide - count_room) / (reach[1] - reach[0])
    right = reach[0] + wide / per_percent
    ticks = [
        tick for tick in range(-100, 101, 25 if per_percent > 1.2 else 50) if reach[0] <= tick <= reach[1]
    ]
    axes.set_xticks(ticks, [f"{abs(tick)}%" for tick in ticks])
    axes.set_xlim(reach[0], right)
    axes.axvline(0, color=GREY, linewidth=0.6, zorder=0.9)
    counts = _counts(asked[asked["split"] == split], ["system"]).reindex(columns=list(scale), fill_value=0)
    ys, totals = counts.index.map(rows.middle).to_numpy(dtype=float), counts.sum(axis=1).to_numpy()
    for y, total in zip(ys, totals, strict=True):
        axes.text(right, y, f"n = {total:.0f}", size=TINY, color=GREY, ha="right", va="center_baseline")
    shares = 100 * counts.to_numpy()[totals > 0] / totals[totals > 0, None]
    starts = shares.cumsum(axis=1) - shares - _left_of_middle(shares)[:, None]
    for place, (_, look) in enumerate(scale.values()):
        _segments(
            axes, zip(starts[:, place], ys[totals > 0], shares[:, place], strict=True), look, per_percent
        )


def _segments(
    axes: Axes, segments: Iterable[tuple[float, float, float]], look: dict[str, Any], per_percent: float
) -> None:
    """Draw one answer's part of every bar, given its left, middle and share, as a single artist."""
    bars, labels = [], []
    for x, y, share in segments:
        if share:
            bars.append(_corners(x + share / 2, y, share, BAR))
        if share * per_percent > width(f"{share:.0f}", TINY) + 3:
            labels.append((f"{share:.0f}", x + share / 2, y))
    axes.add_collection(PolyCollection(bars, **look), autolim=False)
    if "hatch" in look:
        grounds = [_corners(x, y, (width(text, TINY) + 1.2) / per_percent, TINY + 1) for text, x, y in labels]
        axes.add_collection(PolyCollection(grounds, facecolor=look["facecolor"], linewidth=0), autolim=False)
    if labels:
        numbers = PathCollection(
            [outline(text, TINY) for text, _, _ in labels],
            offsets=[(x, y) for _, x, y in labels],
            offset_transform=axes.transData,
            transform=Affine2D().scale(1 / 72) + axes.figure.dpi_scale_trans,
            facecolor="white" if sum(look["facecolor"][:3]) < 1.4 else INK,
            linewidth=0,
        )
        axes.add_collection(numbers, autolim=False)


def _corners(x: float, y: float, wide: float, tall: float) -> list[tuple[float, float]]:
    return [
        (x + across * wide / 2, y + down * tall / 2) for across, down in ((-1, -1), (1, -1), (1, 1), (-1, 1))
    ]
