"""The planner's answer, for the command and the page alike."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

from analysis.power import sentences
from analysis.power.assumptions import Assumptions, assume
from analysis.power.effort import effort
from analysis.power.plan import Size, size, targets_affordable, targets_needed
from analysis.power.spread import largest_gap, success_rates
from evalsite.errors import InputError
from evalsite.reports.plan_settings import numbers_in, per_unit

if TYPE_CHECKING:
    from evalsite.reports.plan_pilot import Pilot

LABELS = {"needed": "Needed", "given": "Your size", "budget": "Your budget"}


@dataclass(frozen=True)
class Answer:
    assumed: Assumptions
    sizes: dict[str, Size]
    """Under the keys of LABELS, where they were asked for and exist."""
    needed_interval: list[int | None] | None
    sentences: list[str]
    assumptions: list[str]
    warnings: list[str]

    @property
    def figures(self) -> dict[str, list[str]]:
        """A row for each figure, with a cell for each size."""
        assumed, sizes = self.assumed, self.sizes.values()
        rows = {
            "Targets" + " in each split" * (assumed.splits > 1): [f"{each.targets:,}" for each in sizes],
            "Power": [sentences.chance(each.power) for each in sizes],
            "Smallest gap": [sentences.points(assumed, each.smallest_gap) for each in sizes],
        }
        for name in ("judgments", "assignments", "workers"):
            rows[name.capitalize()] = [f"{getattr(each.effort, name):,}" for each in sizes]
        if assumed.assignments_per_worker == 1:
            del rows["Assignments"]
        return rows | {"Cost, with fees": [f"{each.effort.cost:,.2f}" for each in sizes]}

    @property
    def summary(self) -> dict[str, Any]:
        sizes = {name: asdict(each) | {"effort": each.effort._asdict()} for name, each in self.sizes.items()}
        has_rates = self.assumed.planned.is_binary and self.assumed.measured_sd is None
        rates = success_rates(self.assumed) if has_rates else None
        return asdict(self) | {"sizes": dict.fromkeys(LABELS) | sizes, "rates": rates}


def answer(given: Mapping[str, Any]) -> Answer:
    """Plan a study from any of SETTINGS, `measure`, `per_judgment`, `pilot`, `compare` and `question`."""
    pilot = _pilot(given)
    settled = pilot.settled if pilot else {"measure": given.get("measure") or assume().measure}
    numbers = numbers_in(given, settled["measure"])
    targets, budget = numbers.pop("targets", None), numbers.pop("budget", None)
    assumed = _checked(assume(**settled | numbers, per_judgment=bool(given.get("per_judgment"))), numbers)
    needed = targets_needed(assumed)
    counts = {"needed": needed, "given": targets, "budget": budget and _affordable(assumed, budget)}
    sizes = {name: size(assumed, count) for name, count in counts.items() if count}

    summary, interval = [sentences.what_is_needed(assumed, needed)], None
    if pilot:
        interval = [targets_needed(replace(assumed, measured_sd=sd)) for sd in pilot.spread.interval]
        summary.append(
            f"A pilot of {pilot.spread.targets:,} targets leaves that uncertain: its 95% interval runs from "
            f"{sentences.count(interval[0])} to {sentences.count(interval[1])}."
        )
    if targets:
        summary.append(sentences.what_it_detects(assumed, sizes["given"]))
    if budget:
        bought = sizes["budget"]
        summary.append(
            f"A budget of {budget:,.2f} pays for {bought.effort.judgments:,} judgments. "
            + sentences.what_it_detects(assumed, bought)
        )
    assumptions = [
        *sentences.method_in_words(assumed),
        *(_pilot_in_words(pilot, assumed) if pilot else sentences.spread_in_words(assumed)),
        *sentences.pay_in_words(assumed, needed or assumed.batch),
    ]
    return Answer(assumed, sizes, interval, summary, assumptions, pilot.warnings if pilot else [])


def _pilot(given: Mapping[str, Any]) -> "Pilot | None":
    if not given.get("pilot"):
        for name in ("compare", "question"):
            if given.get(name):
                raise InputError("This chooses among a pilot's results, so name a pilot too.", field=name)
        return None
    # Loads pandas, which a plan from assumptions can do without.
    from evalsite.reports.plan_pilot import read_pilot

    return read_pilot(given)


def _checked(assumed: Assumptions, numbers: Mapping[str, Any]) -> Assumptions:
    for name in assumed.planned.unused:
        if (name in numbers or name == "per_judgment") and getattr(assumed, name):
            raise InputError(f"This is not used for {assumed.planned.words}. Leave it out.", field=name)
    if assumed.measured_sd is None and "quorum" not in numbers:
        assumed = replace(assumed, quorum=assumed.judgments // 2 + 1)
    if assumed.quorum > assumed.judgments and assumed.planned.verdicts:
        raise InputError(f"It cannot be more than the {assumed.judgments} judgments.", field="quorum")
    if assumed.gap > (most := largest_gap(assumed)) + 1e-12:
        most *= per_unit("gap", assumed.measure)
        raise InputError(f"On these assumptions, two systems can differ by {most:.3g} at most.", field="gap")
    return assumed


def _affordable(assumed: Assumptions, budget: float) -> int:
    if targets := targets_affordable(assumed, budget):
        return targets
    raise InputError(f"A single target costs {effort(assumed, 1).cost:,.2f}.", field="budget")


def _pilot_in_words(pilot: "Pilot", assumed: Assumptions) -> list[str]:
    unit = per_unit("sd", assumed.measure)
    sd, low, high = (f"{unit * value:.3g}" for value in (pilot.spread.sd, *pilot.spread.interval))
    of_question = f" in {pilot.question}" if pilot.question else ""
    return [
        f"In {pilot.name!r}, the targets' differences{of_question} between {' and '.join(pilot.pair)} "
        f"have an SD of {sd} points (95% interval: {low} to {high}). The two wrote the same text for "
        f"{assumed.shared:.0%} of targets.",
        "The pilot's own gap is not used, since a small study measures it too roughly.",
    ]
