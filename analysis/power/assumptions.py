"""What a plan rests on. Shares run from 0 to 1."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from analysis.power.pace import seconds_for
from analysis.power.task import PORTIONS, RATING, PlannedMeasure
from analysis.tasks import TASKS, plan_of

LEVEL = 0.05
FEWEST_IN_A_PART = 4
"""Compared targets, in each split. The level of the looks has been simulated down to this."""


@dataclass(frozen=True)
class Assumptions:
    measure: str
    gap: float = 0.05
    """The true difference between the two systems: a share, or points of a rating's scale."""
    power: float = 0.8
    systems: int = 2
    sides: int = 1
    """How many systems' texts a stimulus shows. With two, every pair of systems has stimuli of its own."""
    splits: int = 1
    judgments: int = 3
    quorum: int = 2
    looks: int = 1
    targets_per_picture: float = 1
    """How many targets a target's picture has, on average."""
    rated_share: float = 1
    repeated_share: float = 0
    rate: float = 0.75
    """Of success, midway between the two systems."""
    per_judgment: bool = False
    """Whether `rate` and `gap` of task success count single judgments, and not targets after the quorum."""
    agreement: float = 0.33
    """The correlation of two workers' judgments of one stimulus; for hits, on a latent normal scale.

    This and `consistency` were fitted to real listeners: docs/researcher/planner.md#assumptions.
    """
    consistency: float = 0.08
    """The same for one worker's judgments of two pictures: how far workers differ in skill or strictness."""
    correlation: float = 0.5
    """The correlation, over targets, of how good two systems' different texts are."""
    likeness: float = 0.5
    """The correlation of how good one system's texts are for two targets in one picture."""
    shared: float = 0.1
    """The share of targets for which the systems write the same text."""
    sd: float = 1.0
    """Of single ratings, or of the sets' quality as a share."""
    measured_sd: float | None = None
    """Of the targets' differences in a pilot. It takes the place of all that would imply them."""
    batch: int = 20
    practice: int = 0
    checks: int = 0
    assignments_per_worker: int = 1
    seconds: float = 0
    """For a judgment, on average over the rated and the unrated. `assume` takes it from the task."""
    wage: float = 12.0
    reward: float | None = None
    """For an assignment. Without it, `wage` an hour."""
    fee: float = 0.333

    @property
    def pairs(self) -> int:
        return self.systems * (self.systems - 1) // 2

    @property
    def on_a_target(self) -> int:
        """The stimuli of a target whose texts all differ."""
        return math.comb(self.systems, self.sides)

    @cached_property
    def planned(self) -> PlannedMeasure:
        return planned_measures()[self.measure]

    @property
    def compared_share(self) -> float:
        """The share of the targets that have a value of the measure."""
        return self.rated_share if self.measure == RATING.name else 1

    @property
    def fewest_targets(self) -> int:
        """What each split must have for its looks."""
        return math.ceil(FEWEST_IN_A_PART * self.looks / self.compared_share) if self.looks > 1 else 1

    def compared(self, targets: int) -> int:
        return math.ceil(round(targets * self.compared_share, 9))

    def pictures(self, targets: int) -> int:
        """Count the pictures of all splits, when each split has so many targets."""
        return math.ceil(targets / self.targets_per_picture) * self.splits


def planned_measures() -> dict[str, PlannedMeasure]:
    """Gather every task's measures by name."""
    return {each.name: each for task in TASKS for each in plan_of({"task": task}).measures}


def task_for(measure: str) -> str:
    """Give the first task that has this measure."""
    return next(task for task in TASKS if any(m.name == measure for m in plan_of({"task": task}).measures))


def assume(measure: str = "", **given: Any) -> Assumptions:
    """Fill in the defaults that suit the measure. Without one, it is the first task's main one."""
    known = planned_measures()
    measure = measure or next(iter(known))
    seconds = plan_of({"task": task_for(measure)}).pace_with(given.get("rated_share", 1))
    return Assumptions(measure, **{"seconds": seconds, **known[measure].defaults, **given})


def settled_by(design: Mapping[str, Any]) -> dict[str, Any]:
    """Give the arguments of `assume` that a study's or game's stored design fixes."""
    plan, found = plan_of(design), {key: design.get(key, 0) for key in ("judgments", "practice", "checks")}
    found |= {"systems": len(design["systems"]), "splits": max(1, len(design["splits"]))}
    found |= {key: design[key] for key in PORTIONS if key in design}
    return found | plan.assignment() | plan.sized_for() | {"seconds": seconds_for(design)}


def assumed_of(design: Mapping[str, Any], **known: Any) -> Assumptions:
    """Give the assumptions for a stored design, with its own gap if it names one."""
    if design.get("detect"):
        known["gap"] = design["detect"] / plan_of(design).points()
    return assume(**settled_by(design) | known)


def targets_in(design: Mapping[str, Any]) -> int | None:
    """Count the targets in each split. A game that names no splits, or takes every target, does not say."""
    return design["targets"] if design["splits"] else None
