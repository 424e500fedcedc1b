"""What a drafted study needs and shows, for the command and the console alike."""

import math

from analysis.power.assumptions import assumed_of
from analysis.power.effort import priced
from evalsite.corpus.models import HUMAN, Target
from evalsite.crowd.kind import Outline
from evalsite.crowd.review import Exhibit
from evalsite.studies.draw import Plan
from evalsite.studies.rules import rules_in_words
from evalsite.studies.sides import sides_of
from evalsite.studies.tasks.base import Task


def outline_of(plan: Plan) -> Outline:
    design = plan.design
    shared = len(plan.drawn) * math.comb(len(design.systems), design.sides) - plan.stimuli
    pool = len(plan.known) - design.practice
    assumed = assumed_of(design.model_dump())
    most = priced(assumed, plan.stimuli, plan.judgments, design.batch, plan.assignments)
    most = most._replace(workers=plan.workers)
    share, forecast = _forecast(plan)
    usual = most.part(share)

    def on_average(count: float) -> str:
        return f"at most, and {math.ceil(count):,} on average; " * (design.looks > 1)

    each = f"{design.judgments} a stimulus" + ", and some twice" * bool(design.repeated_share)
    assignments = f"{plan.assignments:,} assignments of up to {design.batch}"
    pay = f"{assumed.wage:g} an hour, and a fee of {assumed.fee:.0%}"
    hours, length = math.ceil(most.hours), f"{most.minutes} minutes an assignment"
    needs = [
        (len(plan.drawn), "targets", f"{design.targets:,} from each of: {', '.join(design.splits)}"),
        (plan.stimuli, "stimuli", f"{shared:,} saved where systems wrote the same text"),
        (plan.judgments, "judgments", on_average(usual.judgments) + each),
        (plan.workers, "distinct workers", (on_average(usual.workers) or "at least; ") + assignments),
        (design.practice, "for practice", "with feedback, before a worker's first assignment"),
        (design.checks, "hidden checks", f"in each assignment, from a pool of {pool:,}"),
        (hours, f"hour{'s' * (hours != 1)} of work", on_average(usual.hours) + length),
        (math.ceil(most.cost), "USD", on_average(usual.cost) + pay),
    ]
    return Outline(needs, forecast + _notes(plan), _exhibits(plan))


def _forecast(plan: Plan) -> tuple[float, list[str]]:
    """Give the share of the study that is judged on average, and notes on its power and its stopping."""
    design, notes = plan.design, []
    if not design.detect and design.looks == 1:
        return 1, []
    # These load SciPy, which opening a plain study does not need.
    from analysis.power import formulas, sentences, stopping
    from evalsite.studies.sizing import assumed_for

    assumed = assumed_for(design, plan.queues, [each.target for each in plan.drawn])
    shares = stopping.shares_used(assumed, design.targets)
    if design.detect:
        power = sentences.chance(formulas.power(assumed, design.targets))
        crowding = f", up to {design.targets_per_picture} in a picture," * (design.targets_per_picture > 1)
        notes.append(
            f"{sentences.targets_of(assumed, design.targets)}{crowding} have {power} power for "
            f"{sentences.the_gap(assumed)}. That counts on the same text for {assumed.shared:.0%} of "
            "targets, and otherwise on the planner's default assumptions."
        )
    if design.looks > 1:
        notes.append(sentences.when_it_stops(assumed, *shares))
    return shares[0], notes


def _notes(plan: Plan) -> list[str]:
    design, notes = plan.design, list(plan.notes)
    if design.practice or design.checks:
        notes.append(f"A worker does up to {design.trials_per_assignment} stimuli in all; pay for that many.")
    if design.rated_share < 1:
        notes.append("The time allows for the mean number of ratings. Some workers meet more than others.")
    if rules := rules_in_words(design):
        notes.append(f"A worker is excluded, and still gets their code, for {', or '.join(rules)}.")
        if design.checks < design.enough_checks:
            notes.append(f"With under {design.enough_checks} checks, luck decides much of who is excluded.")
    return notes


def _exhibits(plan: Plan) -> list[Exhibit]:
    exhibits = []
    for target, stimuli, _ in plan.drawn:
        sides = {side.texts: side.systems for each in stimuli.items() for side in sides_of(*each)}
        said = [(", ".join(systems), text) for texts, systems in sides.items() for text in texts]
        exhibits.append(Exhibit(target.ref_id, target.id, target.split, said, target.id in plan.replacements))
    sources = Target.objects.in_bulk([each.target for each in plan.known])
    return exhibits + [
        Exhibit(sources[each.target].source_id, each.target, str(each.role), [(HUMAN, t) for t in each.texts])
        for each in plan.known
    ]


def advice_on(design: Task) -> list[str]:
    """Say what the design can detect."""
    # Loads SciPy, which no other action needs.
    from analysis.power.outlook import outlook

    found = outlook(design.model_dump())
    return [f"{found.note()} `plan` gives the assumptions and the cost."] if found else []
