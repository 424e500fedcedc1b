"""The planner's answers. Targets are counted in each split, since each split is tested apart."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace

from analysis.power.assumptions import Assumptions
from analysis.power.effort import Effort, effort
from analysis.power.formulas import power
from analysis.power.spread import largest_gap
from analysis.power.stopping import shares_used

MOST_TARGETS = 100_000
GAP_STEPS = 20


@dataclass(frozen=True)
class Size:
    targets: int
    power: float
    smallest_gap: float | None
    """None if no possible gap reaches the power that is wanted."""
    effort: Effort
    """At most."""
    share_used: float
    """The share of that which is spent on average, since looks may stop the study."""
    share_used_without_gap: float

    @property
    def average(self) -> Effort:
        return self.effort.part(self.share_used)


def size(assumed: Assumptions, targets: int) -> Size:
    reach = power(assumed, targets), smallest_gap(assumed, targets)
    return Size(targets, *reach, effort(assumed, targets), *shares_used(assumed, targets))


def targets_needed(assumed: Assumptions) -> int | None:
    """Find the fewest targets that have the power, or None if that is more than MOST_TARGETS."""
    high = 64
    while power(assumed, high) < assumed.power:
        if high == MOST_TARGETS:
            return None
        high = min(MOST_TARGETS, 4 * high)
    fewest = min(high, max(2, assumed.fewest_targets))
    return bisect_left(range(high), True, lo=fewest, key=lambda n: power(assumed, n) >= assumed.power)


def smallest_gap(assumed: Assumptions, targets: int) -> float | None:
    def is_enough(gap: float) -> bool:
        return power(replace(assumed, gap=gap), targets) >= assumed.power

    low, high = 0.0, largest_gap(assumed)
    if not is_enough(high):
        return None
    for _ in range(GAP_STEPS):
        middle = (low + high) / 2
        low, high = (low, middle) if is_enough(middle) else (middle, high)
    return high


def targets_affordable(assumed: Assumptions, budget: float) -> int:
    return bisect_right(range(1, MOST_TARGETS + 1), budget, key=lambda n: effort(assumed, n).cost)


def power_curve(assumed: Assumptions, most: int, points: int = 40) -> list[tuple[int, float]]:
    sizes = sorted({max(1, round(most * step / points)) for step in range(points + 1)})
    return [(targets, power(assumed, targets)) for targets in sizes]
