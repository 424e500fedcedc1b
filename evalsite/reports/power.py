"""The planner's answer, for the command and the page alike."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

from analysis.power import sentences
from analysis.power.assumptions import Assumptions, assume
from analysis.power.designs import Offer, both_designs
from analysis.power.effort import effort
from analysis.power.plan import Size, size, targets_affordable, targets_needed
from analysis.power.spread import largest_gap, success_rates
from evalsite.errors import InputError
from evalsite.reports.plan_settings import numbers_in, per_unit

if TYPE_CHECKING:
    from evalsite.reports.plan_pilot import Pilot

LABELS = {"needed": "Needed", "given": "Your size", "budget": "Your budget"}
EFFORTS = {
    "judgments": ("Judgments", ","),
    "assignments": ("Assignments", ","),
    "workers": ("Workers", ","),
    "hours": ("Hours of work", ",.1f"),
    "cost": ("Cost, with fees", ",.2f"),
}


@dataclass(frozen=True)
class Answer:
    assumed: Assumptions
    sizes: dict[str, Size]
    """Under the keys of LABELS, where they were asked for and exist."""
    needed_interval: list[int | None] | None
    sentences: list[str]
    assumptions: list[str]
    warnings: list[str]
    designs: list[Offer]
    """The cheaper design and the usual one, for the same systems, where the task has both."""

    @property
    def figures(self) -> dict[str, list[str]]:
        """A row for each figure, with a cell for each size."""
        assumed, sizes = self.assumed, list(self.sizes.values())
        rows = {
            _targets_label(assumed): [f"{each.targets:,}" for each in sizes],
            "Power": [sentences.chance(each.power) for each in sizes],
            "Smallest gap": [sentences.points(assumed, each.smallest_gap) for each in sizes],
        }
        return rows | _efforts(assumed, sizes, may_stop=assumed.looks > 1)

    @property
    def side_by_side(self) -> dict[str, list[str]]:
        """A row for each figure, with a cell for each of `designs`."""
        assumed, sizes = [each.assumed for each in self.designs], [each.size for each in self.designs]
        rows = {
            "Measure": [each.planned.words for each in assumed],
            "The same gap, in points": [f"{100 * each.gap:.1f}" for each in assumed],
            "Judgments of each stimulus": [str(each.judgments) for each in assumed],
            "Looks": [str(each.looks) for each in assumed],
            "Targets rated": [sentences.stated(each.rated_share) for each in assumed],
            _targets_label(self.assumed): [f"{each.targets:,}" for each in sizes],
        }
        return rows | _efforts(self.assumed, sizes, may_stop=True)

    @property
    def summary(self) -> dict[str, Any]:
        sizes = {name: _summary_of(each) for name, each in self.sizes.items()}
        has_rates = self.assumed.planned.is_binary and self.assumed.measured_sd is None
        rates = success_rates(self.assumed) if has_rates else None
        designs = [
            each._asdict() | {"assumed": asdict(each.assumed), "size": _summary_of(each.size)}
            for each in self.designs
        ]
        return asdict(self) | {"sizes": dict.fromkeys(LABELS) | sizes, "rates": rates, "designs": designs}


def _targets_label(assumed: Assumptions) -> str:
    return "Targets" + " in each split" * (assumed.splits > 1)


def _efforts(assumed: Assumptions, sizes: list[Size], *, may_stop: bool) -> dict[str, list[str]]:
    rows = {}
    for name, (label, style) in EFFORTS.items():
        if name == "assignments" and assumed.assignments_per_worker == 1:
            continue
        rows[label + ", at most" * may_stop] = [format(getattr(each.effort, name), style) for each in sizes]
        if may_stop:
            rows[f"{label}, on average"] = [format(getattr(each.average, name), style) for each in sizes]
    return rows


def _summary_of(found: Size) -> dict[str, Any]:
    efforts = {"effort": found.effort, "average": found.average}
    return asdict(found) | {name: each._asdict() | {"hours": each.hours} for name, each in efforts.items()}


def answer(given: Mapping[str, Any]) -> Answer:
    """Plan a study from any of SETTINGS, `measure`, `per_judgment`, `pilot`, `compare` and `question`."""
    pilot = _pilot(given)
    settled = pilot.settled if pilot else {"measure": given.get("measure") or assume().measure}
    numbers = numbers_in(given, settled["measure"])
    targets, budget = numbers.pop("targets", None), numbers.pop("budget", None)
    if pilot and "rated_share" in numbers:  # The pilot's pace was that of its own share.
        settled = {key: value for key, value in settled.items() if key != "seconds"}
    assumed = _checked(assume(**settled | numbers, per_judgment=bool(given.get("per_judgment"))), numbers)
    needed = targets_needed(assumed)
    counts = {"needed": needed, "given": targets, "budget": budget and _affordable(assumed, budget)}
    sizes = {name: size(assumed, count) for name, count in counts.items() if count}

    summary, interval = [sentences.what_is_needed(assumed, needed)], None
    if needed and assumed.looks > 1:
        most = sizes["needed"]
        summary.append(sentences.when_it_stops(assumed, most.share_used, most.share_used_without_gap))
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
    warnings = pilot.warnings if pilot else []
    return Answer(assumed, sizes, interval, summary, assumptions, warnings, both_designs(assumed))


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
    if assumed.repeated_share and assumed.judgments > 1:
        raise InputError("This goes with one judgment of each stimulus.", field="repeated_share")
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
