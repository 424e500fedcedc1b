"""What the planner assumes of a `compare` study."""

from typing import Any

from analysis.power.task import RATING, PlannedMeasure, TaskPlan

SECONDS = {"choose": 10, "rate": 12}
PREFERENCE = PlannedMeasure(
    "preference",
    "preference",
    counted="A target counts with the share of its {judgments} judgments that choose one system, minus the "
    "share that choose the other. A gap of 10 points is 55% against 45%, with ties as half.",
    expected="Single choices, counted as 0, 50 or 100, have an SD of {points:g} points. It is 50 without "
    "ties, and 45 if a fifth are ties.",
    defaults={
        "gap": 0.1,
        "sd": 0.45,
        "agreement": 0.25,
        "consistency": 0.03,
        "seconds": SECONDS["choose"],
        "sides": 2,
    },
    unused=("rate", "per_judgment", "correlation", "quorum", "rated_share"),
    choices=True,
)


class Plan(TaskPlan):
    measures, pace, rating_pace = (PREFERENCE, RATING), sum(SECONDS.values()), SECONDS["rate"]

    def seconds(self) -> float:
        """The questions are asked twice, once of each text."""
        return 2 * super().seconds() - self.pace_with(0)

    def assignment(self) -> dict[str, Any]:
        return super().assignment() | {"sides": 2}
