"""What the planner assumes of a `point` study."""

from analysis.power.task import RATING
from analysis.tasks.search.plan import ACCURACY, SUCCESS, SearchPlan


class Plan(SearchPlan):
    measures, pace, rating_pace = (ACCURACY, SUCCESS, RATING), 20, 12
