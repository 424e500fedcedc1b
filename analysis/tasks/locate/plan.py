"""What the planner assumes of a `locate` study."""

from analysis.power.task import RATING, Protocol
from analysis.tasks.search.plan import ACCURACY, SUCCESS, SearchPlan

SECONDS = {"locate": 10, "rate": 12}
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


class Plan(SearchPlan):
    measures, pace = (SUCCESS, ACCURACY, RATING), sum(SECONDS.values())
    rating_pace, cheaper = SECONDS["rate"], WHICH_IS_BETTER
