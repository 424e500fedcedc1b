"""What the planner assumes of a `locate` study."""

from analysis.power.task import RATING, PlannedMeasure, Protocol, TaskPlan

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
ACCURACY = PlannedMeasure(
    "accuracy",
    "accuracy",
    counted="A target counts with the share of its judgments that hit it.",
    expected="The two systems are right in {per_judgment} of judgments.",
    defaults={},
    unused=("sd",),
    hits=True,
)
WHICH_IS_BETTER = Protocol(
    "Find out which system is better",
    "Workers draw a box around what a description picks out. One judgment each, on as many targets as your "
    "question needs, and it stops once the answer is clear.",
    {"measure": ACCURACY.name, "judgments": 1, "looks": 5, "rated_share": 0.25},
    gives_up=(
        "It measures accuracy. Task success, which needs a quorum of workers, is not defined.",
        "It gives no agreement between workers, unless a share of the stimuli is judged twice.",
        "Only a quarter of the targets are rated, so the ratings are less precise.",
        "If it stops early with a win, the gap that it reports tends to be too large.",
    ),
)


class Plan(TaskPlan):
    measures, pace = (SUCCESS, ACCURACY, RATING), sum(SECONDS.values())
    rating_pace, cheaper = SECONDS["rate"], WHICH_IS_BETTER

    @property
    def main(self) -> str:
        """A single judgment leaves a quorum nothing to decide, so task success is then accuracy."""
        is_single = self.design.get("judgments") == 1 and super().main == SUCCESS.name
        return ACCURACY.name if is_single else super().main
