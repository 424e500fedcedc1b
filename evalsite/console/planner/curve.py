"""Where the parts of the power curve go. Places are percentages, so that its text keeps its size."""

import math
from typing import Any

from analysis.power import sentences
from analysis.power.plan import MOST_TARGETS, power_curve
from evalsite.reports.power import Answer

TICKS = 4


def curve_of(found: Answer) -> dict[str, Any]:
    assumed = found.assumed
    largest = max((size.targets for size in found.sizes.values()), default=MOST_TARGETS)
    step = _round_step(1.2 * largest / TICKS)
    most = TICKS * step

    def place(targets: int, power: float) -> dict[str, str]:
        return {"x": f"{100 * targets / most:.2f}", "y": f"{100 - 100 * power:.2f}"}

    points = power_curve(assumed, most)
    return {
        "line": " ".join("{x},{y}".format(**place(*point)) for point in points),
        "across": [place(step * tick, 0) | {"text": f"{step * tick:,}"} for tick in range(TICKS + 1)],
        "up": [place(0, tick / TICKS) | {"text": f"{tick / TICKS:.0%}"} for tick in range(TICKS + 1)],
        "wanted": place(0, assumed.power) | {"text": sentences.stated(assumed.power)},
        "marks": [
            place(size.targets, size.power) | {"text": f"{size.targets:,}"} for size in found.sizes.values()
        ],
        "gap": sentences.the_gap(assumed),
        "description": "; ".join(
            f"{targets:,} targets: {sentences.chance(power)}"
            for targets, power in power_curve(assumed, most, 2 * TICKS)[1:]
        ),
    }


def _round_step(least: float) -> int:
    unit = 10 ** max(0, math.floor(math.log10(least)))
    return int(next(unit * digit for digit in (1, 2, 3, 4, 5, 6, 8, 10) if unit * digit >= least))
