"""Where to draw a figure of each epoch: see console/speakers/curve.html."""

import math
from collections.abc import Mapping
from typing import Any

LEFT, RIGHT, TOP, BOTTOM = 46, 350, 10, 160


def ticks(low: float, high: float) -> list[float]:
    """Choose a few round numbers that reach from at most `low` to at least `high`."""
    if high - low < 1e-4:
        low, high = low - 0.01 * bool(low), high + 0.01
    rough = (high - low) / 4
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= rough)
    return [round(step * each, 10) for each in range(math.floor(low / step), math.ceil(high / step) + 1)]


def curve(
    title: str, values: Mapping[int, float | None], epochs: int, kept: int | None
) -> dict[str, Any] | None:
    """Place `values`, which are by epoch. Coordinates are text, so that no locale gives them a comma."""
    known = {epoch: value for epoch, value in values.items() if value is not None and math.isfinite(value)}
    if not known:
        return None
    marks, last = ticks(min(known.values()), max(known.values())), max(epochs, *known)

    def x(epoch: int) -> str:
        return f"{LEFT + (RIGHT - LEFT) * (epoch - 0.5) / last:.1f}"

    def y(value: float) -> str:
        return f"{BOTTOM - (BOTTOM - TOP) * (value - marks[0]) / (marks[-1] - marks[0]):.1f}"

    first, latest = min(known), max(known)
    ends = " to ".join(f"{known[epoch]:.3f} in epoch {epoch}" for epoch in sorted({first, latest}))
    step = math.ceil(last / 10)
    return {
        "title": title,
        "alt": f"{title}: {ends}. The table below has every number.",
        "points": [(x(epoch), y(value), epoch == kept) for epoch, value in known.items()],
        "rows": [(y(mark), f"{mark:g}") for mark in marks],
        "columns": [(x(epoch), epoch) for epoch in range(step, last + 1, step)],
    }
