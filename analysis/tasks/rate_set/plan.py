"""What the planner assumes of a `rate-set` study."""

from analysis.power.task import RATING, PlannedMeasure, TaskPlan

QUALITY = PlannedMeasure(
    "quality",
    "set quality",
    counted="A set's quality is the share of its expressions that {quorum} pass.",
    expected="After the quorum, the sets' quality has an SD of {points:g} points.",
    defaults={"sd": 0.3, "shared": 0.0, "batch": 10},
    unused=("rate", "per_judgment", "agreement", "rated_share"),
    verdicts=5,
)


class Plan(TaskPlan):
    measures, pace = (QUALITY, RATING), 35
