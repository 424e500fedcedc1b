"""The judgments, workers and money that a number of targets takes."""

import math
from typing import NamedTuple

from analysis.power.assumptions import Assumptions
from analysis.power.pace import minutes_with_reading


class Effort(NamedTuple):
    stimuli: int
    judgments: int
    assignments: int
    workers: int
    minutes: int
    """Of one assignment, with its practice, checks and instructions."""
    reward: float
    cost: float


def effort(assumed: Assumptions, targets: int) -> Effort:
    """Work out what this many targets in each split take, each in a picture of its own."""
    pictures = targets * assumed.splits
    stimuli = round(pictures * (1 + (assumed.systems - 1) * (1 - assumed.shared)))
    judgments, batch = stimuli * assumed.judgments, min(assumed.batch, pictures)
    # A worker meets a picture once, so each judgment of one needs somebody else.
    on_one_picture = assumed.systems * assumed.judgments
    assignments = max(on_one_picture, math.ceil(judgments / batch))
    workers = max(on_one_picture, math.ceil(assignments / assumed.assignments_per_worker))
    minutes = minutes_with_reading((assumed.practice + batch + assumed.checks) * assumed.seconds)
    reward = assumed.reward or _up_to_a_cent(assumed.wage * minutes / 60)
    cost = round(assignments * (reward + _up_to_a_cent(reward * assumed.fee)), 2)
    return Effort(stimuli, judgments, assignments, workers, minutes, reward, cost)


def _up_to_a_cent(amount: float) -> float:
    return math.ceil(round(100 * amount, 6)) / 100
