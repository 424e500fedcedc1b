"""What a plan rests on. Shares run from 0 to 1."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from analysis.power.task import PlannedMeasure
from analysis.tasks import TASKS, plan_of

LEVEL = 0.05


@dataclass(frozen=True)
class Assumptions:
    measure: str
    gap: float = 0.05
    """The true difference between the two systems: a share, or points of a rating's scale."""
    power: float = 0.8
    systems: int = 2
    splits: int = 1
    judgments: int = 3
    quorum: int = 2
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
    """For a judgment. `assume` takes it from the task."""
    wage: float = 12.0
    reward: float | None = None
    """For an assignment. Without it, `wage` an hour."""
    fee: float = 0.333

    @property
    def pairs(self) -> int:
        return self.systems * (self.systems - 1) // 2

    @cached_property
    def planned(self) -> PlannedMeasure:
        return planned_measures()[self.measure]


def planned_measures() -> dict[str, PlannedMeasure]:
    """Gather every task's measures by name, each at the pace of the first task that has it."""
    found: dict[str, PlannedMeasure] = {}
    for plan in (plan_of({"task": task}) for task in TASKS):
        for each in plan.measures:
            found.setdefault(each.name, each._replace(defaults={"seconds": plan.pace, **each.defaults}))
    return found


def assume(measure: str = "", **given: Any) -> Assumptions:
    """Fill in the defaults that suit the measure. Without one, it is the first task's main one."""
    known = planned_measures()
    measure = measure or next(iter(known))
    return Assumptions(measure, **{**known[measure].defaults, **given})


def settled_by(design: Mapping[str, Any]) -> dict[str, Any]:
    """Give the arguments of `assume` that a study's or game's stored design fixes."""
    plan, found = plan_of(design), {key: design.get(key, 0) for key in ("judgments", "practice", "checks")}
    found |= {"systems": len(design["systems"]), "splits": max(1, len(design["splits"]))}
    return found | plan.assignment() | {"measure": plan.measures[0].name, "seconds": plan.seconds()}


def targets_in(design: Mapping[str, Any]) -> int | None:
    """Count the targets in each split. A game that names no splits, or takes every target, does not say."""
    return design["targets"] if design["splits"] else None
