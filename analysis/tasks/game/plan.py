"""What the planner assumes of a game."""

from typing import Any

from analysis.power.task import PORTIONS, PlannedMeasure, TaskPlan

CLICKS = PlannedMeasure(
    "click_success",
    "click success",
    counted="A target counts with its share of {judgments} clicks, with no quorum.",
    expected="The two systems' click success is {per_judgment}.",
    defaults={"shared": 0.0, "batch": 5},
    unused=("sd", "shared", "likeness", *PORTIONS),
    hits=True,
)


class Plan(TaskPlan):
    measures, pace = (CLICKS,), 35

    def assignment(self) -> dict[str, Any]:
        return {"batch": self.design["rounds"] - self.design.get("checks", 0)}

    def keys_for(self, assumed: Any) -> dict[str, int]:
        # A plan covers only the systems' rounds.
        return {"rounds": assumed.batch + assumed.checks, "expressions": 0}
