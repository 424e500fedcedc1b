"""Carrying a plan from the planner to the form of a new draft, as numbers in the address."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse

from analysis.power.assumptions import Assumptions
from analysis.tasks import TASKS, plan_of

COUNTS = ("systems", "splits")
"""A plan says how many of these there are, and a design says which."""
CARRIED = (
    *(*COUNTS, "targets", "judgments", "practice", "checks"),
    *("quorum", "batch", "assignments_per_worker", "rounds", "expressions"),
)


def task_for(measure: str) -> str:
    """Give the first task that has this measure."""
    return next(task for task in TASKS if any(m.name == measure for m in plan_of({"task": task}).measures))


def start_address(assumed: Assumptions, targets: int) -> str:
    task = task_for(assumed.measure)
    shared = {key: getattr(assumed, key) for key in (*COUNTS, "judgments", "practice", "checks")}
    numbers = shared | plan_of({"task": task}).keys_for(assumed) | {"targets": targets}
    return f"{reverse('new')}?{urlencode({'task': task} | {f'plan_{key}': numbers[key] for key in numbers})}"


def planned_in(query: Mapping[str, Any]) -> dict[str, int]:
    """Give the numbers that `start_address` put in an address, under the names that they have there."""
    given = {key: query[key] for key in query if key in {f"plan_{each}" for each in CARRIED}}
    return {key: int(text) for key, text in given.items() if text.isdecimal() and len(text) < 10}


def as_planned(
    preset: Mapping[str, Any], hints: Mapping[str, str], planned: Mapping[str, int]
) -> tuple[dict[str, Any], dict[str, str]]:
    """Put a plan's numbers in place of a preset's, and of what the form would say beside those."""
    numbers = {key.removeprefix("plan_"): number for key, number in planned.items()}
    keys = {**preset, **numbers}
    said = {key: hint for key, hint in hints.items() if key not in numbers}
    for key in numbers.keys() & COUNTS:
        keys[key], said[key] = preset.get(key, [])[: numbers[key]], f"The plan is for {numbers[key]}."
    return keys, said
