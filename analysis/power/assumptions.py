"""What a plan rests on. Shares run from 0 to 1."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from analysis.power.pace import SECONDS

LEVEL = 0.05
MEASURES = {
    "task_success": "task success",
    "rating": "a rating",
    "quality": "set quality",
    "click_success": "click success",
}


@dataclass(frozen=True)
class Assumptions:
    measure: str = "task_success"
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
    seconds: float = SECONDS["locate"] + SECONDS["rate"]
    wage: float = 12.0
    reward: float | None = None
    """For an assignment. Without it, `wage` an hour."""
    fee: float = 0.333

    @property
    def pairs(self) -> int:
        return self.systems * (self.systems - 1) // 2


DEFAULTS: dict[str, dict[str, Any]] = {
    "task_success": {},
    "rating": {"gap": 0.2, "agreement": 0.3},
    "quality": {"sd": 0.3, "shared": 0.0, "batch": 10, "seconds": SECONDS["rate-set"]},
    "click_success": {"shared": 0.0, "batch": 5, "seconds": SECONDS["round"]},
}
UNUSED = {
    "task_success": ("sd",),
    "rating": ("rate", "per_judgment"),
    "quality": ("rate", "per_judgment", "agreement"),
    "click_success": ("sd", "shared"),
}


def assume(measure: str = "task_success", **given: Any) -> Assumptions:
    """With the defaults that suit the measure."""
    return Assumptions(measure, **DEFAULTS[measure] | given)


def settled_by(design: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of `assume` that a study's or game's stored design fixes."""
    found = {key: design.get(key, 0) for key in ("judgments", "practice", "checks")}
    found |= {"systems": len(design["systems"]), "splits": max(1, len(design["splits"]))}
    if design["task"] == "game":
        found["batch"] = design["rounds"] - found["checks"]
        return found | {"measure": "click_success", "seconds": SECONDS["round"]}
    found |= {key: design[key] for key in ("quorum", "batch", "assignments_per_worker")}
    if design["task"] == "rate-set":
        return found | {"measure": "quality", "seconds": SECONDS["rate-set"]}
    seconds = SECONDS["locate"] + SECONDS["rate"] * bool(design["questions"])
    return found | {"measure": "task_success", "seconds": seconds}


def targets_in(design: Mapping[str, Any]) -> int | None:
    """In each split. A game that names no splits, or takes every target, does not say."""
    return design["targets"] if design["splits"] else None
