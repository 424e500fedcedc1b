"""Carrying a plan from the planner to the form of a new draft, as numbers in the address."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse

from analysis.power.assumptions import Assumptions, task_for
from analysis.power.task import DEALING, PORTIONS, RATING
from analysis.tasks import plan_of
from evalsite.console.drafts.presets import cheaper_preset

COUNTS = ("systems", "splits")
"""A plan says how many of these there are, and a design says which."""
CARRIED = (
    *COUNTS,
    "targets",
    "judgments",
    "practice",
    "checks",
    *DEALING,
    *PORTIONS,
    "rounds",
    "expressions",
)
DECIMALS = ("detect", "rated_share", "repeated_share")


def start_address(assumed: Assumptions, targets: int | None, *, is_cheaper: bool = False) -> str:
    """Give the address that starts this design. Without `targets`, the draft sizes itself for the gap."""
    task = task_for(assumed.measure)
    plan = plan_of({"task": task})
    keys = {key: getattr(assumed, key) for key in (*COUNTS, "judgments", "practice", "checks")}
    keys |= plan.keys_for(assumed)
    if targets:
        keys["targets"] = targets
    else:
        keys["detect"] = f"{max(0.1, round(100 * assumed.gap, 1)):g}"
        del keys["targets_per_picture"]
    if assumed.measure != plan.main:
        keys["measure"] = assumed.measure
    query = {f"plan_{key}": value for key, value in keys.items()}
    return f"{reverse('new')}?{urlencode({'task': cheaper_preset(task) if is_cheaper else task} | query)}"


def planned_in(query: Mapping[str, Any]) -> dict[str, Any]:
    """Give the values that `start_address` put in an address, under the names that they have there."""
    forms: dict[str, tuple[str, type]] = dict.fromkeys(CARRIED, (r"\d{1,9}", int))
    forms |= dict.fromkeys(DECIMALS, (r"\d{1,3}(\.\d+)?", float)) | {"measure": (r"\w{1,40}", str)}
    return {
        f"plan_{key}": kind(text)
        for key, (pattern, kind) in forms.items()
        if re.fullmatch(pattern, text := query.get(f"plan_{key}", ""))
    }


def as_planned(
    preset: Mapping[str, Any], hints: Mapping[str, str], planned: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, str]]:
    """Put a plan's values in place of a preset's, and of what the form would say beside those."""
    numbers = {key.removeprefix("plan_"): number for key, number in planned.items()}
    if sizes := numbers.keys() & {"targets", "detect"}:
        numbers |= dict.fromkeys({"targets", "detect"} - sizes)
    keys = {**preset, **numbers}
    said = {key: hint for key, hint in hints.items() if key not in numbers}
    for key in numbers.keys() & COUNTS:
        keys[key], said[key] = preset.get(key, [])[: numbers[key]], f"The plan is for {numbers[key]}."
    if numbers.get("measure") == RATING.name:
        said["measure"] = "The plan is for a rating. Choose its question."
    return keys, said
