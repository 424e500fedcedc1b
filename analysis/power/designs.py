"""A task's usual design beside its cheaper one, both sized for the same two systems."""

from dataclasses import replace
from typing import Any, NamedTuple

from analysis.power.assumptions import Assumptions, assume, task_for
from analysis.power.effort import effort
from analysis.power.plan import Size, size, targets_needed
from analysis.power.spread import success_rates
from analysis.tasks import plan_of

USUAL = "The paper's protocol"
DESIGN_KEYS = ("measure", "judgments", "quorum", "looks", "rated_share", "repeated_share")


class Offer(NamedTuple):
    title: str
    assumed: Assumptions
    size: Size
    gives_up: list[str]
    """Empty for the usual design."""


def both_designs(assumed: Assumptions) -> list[Offer]:
    """Size the cheaper design and the usual one, or give none where they cannot be compared."""
    plan = plan_of({"task": task_for(assumed.measure)})
    if not plan.cheaper or not assumed.planned.hits or assumed.measured_sd is not None:
        return []
    cheaper = assume(**plan.cheaper.keys, quorum=plan.cheaper.keys["judgments"] // 2 + 1)
    offers = []
    for title, design, gives_up in (
        (plan.cheaper.title, cheaper, plan.cheaper.gives_up),
        (USUAL, assume(plan.main), ()),
    ):
        pace = plan.pace_with(design.rated_share) / plan.pace_with(assumed.rated_share)
        keys = {key: getattr(design, key) for key in DESIGN_KEYS}
        restated = same_systems(_paid_by_the_hour(assumed), **keys, seconds=assumed.seconds * pace)
        if (targets := targets_needed(restated)) is None:
            return []
        offers.append(Offer(title, restated, size(restated, targets), list(gives_up)))
    return offers


def same_systems(assumed: Assumptions, **design: Any) -> Assumptions:
    """Give the rate and the gap that the same two systems would have under another design.

    A quorum widens a gap in single judgments, so equal gaps would not be a fair comparison.
    """
    other = replace(assumed, **design)
    if all(getattr(other, key) == getattr(assumed, key) for key in ("measure", "judgments", "quorum")):
        return other
    singly = _with_rates(other, *success_rates(assumed)["per_judgment"], per_judgment=True)
    return _with_rates(other, *success_rates(singly)["after_quorum"], per_judgment=False)


def _with_rates(assumed: Assumptions, worse: float, better: float, *, per_judgment: bool) -> Assumptions:
    return replace(assumed, rate=(worse + better) / 2, gap=better - worse, per_judgment=per_judgment)


def _paid_by_the_hour(assumed: Assumptions) -> Assumptions:
    """Turn a reward into a wage, since the two designs' assignments do not take equally long."""
    if not assumed.reward:
        return assumed
    minutes = effort(assumed, assumed.batch * round(assumed.targets_per_picture)).minutes
    return replace(assumed, reward=None, wage=60 * assumed.reward / minutes)
