"""What the planner assumes of any task in which a judgment is a hit or a miss of the target."""

from analysis.power.task import PlannedMeasure, TaskPlan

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
ACCURACY = PlannedMeasure(
    "accuracy",
    "accuracy",
    counted="A target counts with the share of its judgments that hit it.",
    expected="The two systems are right in {per_judgment} of judgments.",
    defaults={},
    unused=("sd",),
    hits=True,
)


class SearchPlan(TaskPlan):
    @property
    def main(self) -> str:
        """A single judgment leaves a quorum nothing to decide, so task success is then accuracy."""
        is_single = self.design.get("judgments") == 1 and super().main == SUCCESS.name
        return ACCURACY.name if is_single else super().main
