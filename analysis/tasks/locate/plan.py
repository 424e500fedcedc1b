"""What the planner assumes of a `locate` study."""

from analysis.power.task import RATING, PlannedMeasure, TaskPlan

SECONDS = {"locate": 10, "rate": 12}
SUCCESS = PlannedMeasure(
    "task_success",
    "task success",
    counted="A target is a success if {quorum} hit it.",
    expected="The two systems succeed on {after_quorum} of targets after the quorum, which is "
    "{per_judgment} of single judgments.",
    defaults={},
    unused=("sd",),
    hits=True,
    verdicts=1,
)


class Plan(TaskPlan):
    measures, pace = (SUCCESS, RATING), sum(SECONDS.values())

    def seconds(self) -> float:
        return self.pace if self.design["questions"] else SECONDS["locate"]
