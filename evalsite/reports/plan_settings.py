"""What a person may tell the planner, in their units. The command and the page are both made from this."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from analysis.power.assumptions import planned_measures
from evalsite.errors import InputError


class Setting(NamedTuple):
    label: str
    kind: type[int] | type[float]
    least: float
    most: float
    help: str = ""


SETTINGS = {
    "gap": Setting(
        "Difference that matters",
        float,
        0.01,
        100,
        "In percentage points; for a rating, in points of its scale.",
    ),
    "targets": Setting(
        "Targets in each split", int, 1, 100_000, "To see what a study of this size can detect."
    ),
    "budget": Setting("Budget", float, 0.01, 10**9, "To see what this money can detect, fees included."),
    "power": Setting("Power wanted (%)", float, 50, 99, "The chance of finding a gap that is really there."),
    "systems": Setting("Systems", int, 2, 200, "With the human references, if they are shown."),
    "splits": Setting("Splits", int, 1, 100, "Each is tested apart, and needs its own targets."),
    "judgments": Setting("Judgments of each stimulus", int, 1, 1000),
    "quorum": Setting("Quorum", int, 1, 1000, "How many of those must succeed."),
    "looks": Setting("Looks", int, 1, 10, "Above 1, the study may stop as soon as the answer is clear."),
    "targets_per_picture": Setting(
        "Targets in one picture", int, 1, 10_000, "They resemble each other, which costs some power."
    ),
    "rated_share": Setting("Share of targets rated", float, 0.001, 1, "Up to 1. Ratings take the most time."),
    "repeated_share": Setting(
        "Share of targets judged twice", float, 0, 1, "Up to 1. With one judgment, it gives the agreement."
    ),
    "rate": Setting(
        "Success rate (%)",
        float,
        1,
        99,
        "Midway between the two systems; for task success, after the quorum.",
    ),
    "agreement": Setting(
        "Agreement of workers", float, 0, 0.95, "The correlation of two judgments of one text."
    ),
    "consistency": Setting(
        "Differences between workers",
        float,
        0,
        0.5,
        "The correlation of one worker's judgments of two pictures.",
    ),
    "correlation": Setting(
        "Likeness of systems",
        float,
        0,
        0.95,
        "The correlation of their different texts' merit, over targets.",
    ),
    "likeness": Setting(
        "Likeness within a picture", float, 0, 1, "The correlation of one system's texts' merit in a picture."
    ),
    "shared": Setting("Same text (%)", float, 0, 95, "Of targets. Such a stimulus is judged once."),
    "sd": Setting(
        "Standard deviation", float, 0.01, 50, "Of single ratings, or of sets' quality in percentage points."
    ),
    "batch": Setting("Judgments in an assignment", int, 1, 1000),
    "practice": Setting("Practice rounds", int, 0, 100),
    "checks": Setting("Hidden checks", int, 0, 100),
    "assignments_per_worker": Setting("Assignments a worker", int, 1, 10_000),
    "seconds": Setting("Seconds a judgment", float, 1, 3600, "On average, with its share of ratings."),
    "wage": Setting("Hourly wage", float, 0.01, 10**6, "In any currency."),
    "reward": Setting("Reward", float, 0.01, 10**6, "For one assignment, in place of the wage."),
    "fee": Setting("Service's fee (%)", float, 0, 200),
}


def per_unit(name: str, measure: str) -> int:
    """Give the factor from the planner's unit to people's: 100 where they give a share as a percentage."""
    scaled = ("gap", "sd") if planned_measures()[measure].is_share else ()
    return 100 if name in ("power", "rate", "shared", "fee", *scaled) else 1


def numbers_in(given: Mapping[str, Any], measure: str) -> dict[str, Any]:
    """Check the numbers that were given, and put them in the planner's units."""
    numbers = {}
    for name, setting in SETTINGS.items():
        if (value := given.get(name)) is None:
            continue
        if not setting.least <= value <= setting.most:
            raise InputError(f"Give a number from {setting.least:,} to {setting.most:,}.", field=name)
        numbers[name] = value if setting.kind is int else value / per_unit(name, measure)
    return numbers
