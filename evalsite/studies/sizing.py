"""Working out how many targets a study needs for the gap that it is to `detect`.

This loads SciPy, so it is imported only where it is needed.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, combinations

from analysis.messages import Remedy
from analysis.power import sentences
from analysis.power.assumptions import Assumptions, assumed_of
from analysis.power.formulas import power
from analysis.power.plan import smallest_gap, targets_needed
from analysis.power.spread import largest_gap
from analysis.tasks import plan_of
from evalsite.errors import InputError
from evalsite.studies.candidates import Candidate, TooSmall, rounds_of, stimuli_of
from evalsite.studies.tasks.base import Task

Rounds = Sequence[tuple[Candidate, ...]]

MOST_SHARED = 0.5
"""Identical texts make a gap easier to find. No more than this share is counted on, which errs large."""


def sized(design: Task, queues: list[list[Candidate]]) -> Task:
    """Give the design with the fewest targets in a picture, and then in all, that have the power."""
    shared = _shared(design, queues)
    assumed = assumed_of(design.model_dump(), shared=min(shared, MOST_SHARED))
    _require_possible(design, assumed, shared)
    fullest = max(Counter(each.picture for queue in queues for each in queue).values())
    is_free = "targets_per_picture" in design.derived
    for limit in range(1, fullest + 1) if is_free else [design.targets_per_picture]:
        if targets := _enough(assumed, list(rounds_of(queues, limit))):
            return design.model_copy(update={"targets": targets, "targets_per_picture": limit})
    raise _too_small(design, assumed, queues, fullest)


def assumed_for(design: Task, queues: list[list[Candidate]], drawn: Sequence[Candidate]) -> Assumptions:
    """Give the default assumptions, with what the dataset says of shared texts and shared pictures."""
    return _crowded(assumed_of(design.model_dump(), shared=min(_shared(design, queues), MOST_SHARED)), drawn)


def _shared(design: Task, queues: list[list[Candidate]]) -> float:
    """Give the share of targets with one stimulus for both systems, in the pair and split with the least."""
    shares = []
    for queue in queues:
        groups = (systems for each in queue for systems in stimuli_of(design, each).values())
        same = Counter(pair for systems in groups for pair in combinations(systems, 2))
        shares += [same[pair] / len(queue) for pair in combinations(design.systems, 2)]
    return min(shares, default=0)


def _crowded(assumed: Assumptions, drawn: Sequence[Candidate]) -> Assumptions:
    sizes = Counter((each.split, each.picture) for each in drawn).values()
    return replace(assumed, targets_per_picture=sum(n * n for n in sizes) / max(1, len(drawn)) or 1)


def _enough(assumed: Assumptions, rounds: Rounds) -> int | None:
    """Find how many of these rounds have the power, if all of them do."""

    def has_power(targets: int) -> bool:
        return power(_crowded(assumed, list(chain(*rounds[:targets]))), targets) >= assumed.power

    if len(rounds) < assumed.fewest_targets or not has_power(len(rounds)):
        return None
    return bisect_left(range(len(rounds)), True, lo=assumed.fewest_targets, key=has_power)


def _require_possible(design: Task, assumed: Assumptions, shared: float) -> None:
    plan = plan_of(design.model_dump())
    points, widest = plan.points(), plan.widest_gap()
    if assumed.gap * points > widest:
        raise InputError(
            f"detect counts points of the scale of {plan.main}, whose ends are only {widest} apart. "
            f"Give a gap on that scale, such as detect = {widest / 20:g}.",
            field="detect",
        )
    if assumed.gap * points > widest * (1 - shared):
        raise InputError(
            f"The systems write the same text for {shared:.1%} of targets, so they cannot differ by "
            f"{design.detect:g} points. Lower detect, or compare other systems.",
            field="detect",
        )
    if assumed.gap > (most := largest_gap(assumed)):
        raise InputError(
            f"detect = {design.detect:g} is more than the planner can size for. "
            f"Set it to {math.floor(points * most)} or less.",
            field="detect",
        )


def _too_small(design: Task, assumed: Assumptions, queues: list[list[Candidate]], fullest: int) -> TooSmall:
    is_free = "targets_per_picture" in design.derived
    rounds = list(rounds_of(queues, fullest if is_free else design.targets_per_picture))
    assumed = _crowded(assumed, list(chain(*rounds)))
    gap = _reach(design, assumed, len(rounds), _shared(design, queues))
    remedies = [f"set detect = {gap:g}"] if gap else []
    if not is_free and _enough(assumed, list(rounds_of(queues, fullest))):
        remedies.append("leave targets_per_picture out")
    remedies += ["compare fewer systems"] * (len(design.systems) > 2)
    remedies += ["use more of the dataset's pictures, or give targets in place of detect"]
    return TooSmall(
        f"detect = {design.detect:g} needs {sentences.targets_of(assumed, targets_needed(assumed))}, and "
        f"{design.dataset} can supply {len(rounds):,}",
        " with pictures to spare for practice and checks" * bool(design.practice or design.checks),
        f". Those can detect {f'{gap:g} points' if gap else 'no gap'} with 80% power. ",
        f"You can {', or '.join(remedies)}.",
        Remedy(" `plan` says what other designs need."),
        gap=gap,
    )


def _reach(design: Task, assumed: Assumptions, targets: int, shared: float) -> float | None:
    """Give the smallest `detect` that so many targets are enough for, rounded up."""
    if targets < assumed.fewest_targets or not (gap := smallest_gap(assumed, targets)):
        return None
    plan = plan_of(design.model_dump())
    points = plan.points()
    steps = 10 if points > 1 else 100
    gap = math.ceil(gap * points * steps) / steps
    return gap if gap <= min(points * largest_gap(assumed), plan.widest_gap() * (1 - shared)) else None
