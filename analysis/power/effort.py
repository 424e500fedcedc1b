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

    @property
    def hours(self) -> float:
        """Of all the workers' time together."""
        return round(self.assignments * self.minutes / 60, 1)

    def part(self, share: float) -> "Effort":
        """Give what is spent, on average, by a study that stops after this share of its targets."""
        stimuli, judgments, assignments, workers = (round(share * count) for count in self[:4])
        cost = round(share * self.cost, 2)
        return Effort(stimuli, judgments, assignments, workers, self.minutes, self.reward, cost)


def effort(assumed: Assumptions, targets: int) -> Effort:
    """Work out what this many targets in each split take, if every one is judged."""
    # A text that all systems share is judged once, unless it would only be set against itself.
    always = int(assumed.sides == 1)
    stimuli = round(
        targets * assumed.splits * (always + (assumed.on_a_target - always) * (1 - assumed.shared))
    )
    judgments = stimuli * assumed.judgments + round(stimuli * assumed.repeated_share)
    on_one_target = assumed.on_a_target * (assumed.judgments + (assumed.repeated_share > 0))
    on_one_picture = on_one_target * min(targets, math.ceil(assumed.targets_per_picture))
    return priced(assumed, stimuli, judgments, min(assumed.batch, assumed.pictures(targets)), on_one_picture)


def priced(assumed: Assumptions, stimuli: int, judgments: int, batch: int, on_one_picture: int) -> Effort:
    """Price so many judgments. A worker meets a picture once, so each on one picture needs somebody else."""
    assignments = max(on_one_picture, math.ceil(judgments / batch))
    workers = max(on_one_picture, math.ceil(assignments / assumed.assignments_per_worker))
    minutes = minutes_with_reading((assumed.practice + batch + assumed.checks) * assumed.seconds)
    reward = assumed.reward or _up_to_a_cent(assumed.wage * minutes / 60)
    cost = round(assignments * (reward + _up_to_a_cent(reward * assumed.fee)), 2)
    return Effort(stimuli, judgments, assignments, workers, minutes, reward, cost)


def _up_to_a_cent(amount: float) -> float:
    return math.ceil(round(100 * amount, 6)) / 100
