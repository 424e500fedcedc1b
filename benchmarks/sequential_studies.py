"""Studies with looks and a known truth, shared out, dealt and decided by the product's code.

The judgments have the effects of `simulated_studies`. A layout says who judges what. It does not depend on
the answers, so many studies can share one.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.stats.families import holm
from analysis.stats.sequential import Boundaries, Outcome
from analysis.studies.comparisons import families_of
from analysis.studies.looks import decide_on
from analysis.studies.measures import Measure
from benchmarks.simulated_studies import (
    NOISE_SD,
    TARGET_SD,
    TEXT_SD,
    WORKER_SD,
    Floats,
    effect_on,
    hands_of,
)
from evalsite.studies.design import Design
from evalsite.studies.portions import portions_of
from evalsite.studies.slot_choice import FreeSlot

if TYPE_CHECKING:
    from evalsite.studies.candidates import Candidate


class Target(NamedTuple):
    id: int
    ref_id: str
    picture: int
    split: str
    is_shared: bool
    """Whether all systems have one text for it."""


class Ending(NamedTuple):
    look: int
    outcome: Outcome
    gap: float
    """Between the first two systems."""
    differs: NDArray[np.bool_]
    """For each pair."""


def lay_out(design: Design, targets: Sequence[Target], returning: int = 0) -> pd.DataFrame:
    """Deal a whole study. There is a row for each slot and each system behind it, in the order of slots."""
    portions = portions_of(design, cast("Sequence[Candidate]", targets))
    pictures = {picture: n for n, picture in enumerate(dict.fromkeys(each.picture for each in targets))}
    everyone = tuple(range(len(design.systems)))
    stimuli = [
        (target, kind)
        for target in sorted(targets, key=lambda each: (portions[each.id].part, pictures[each.picture]))
        for kind in ([everyone] if target.is_shared else [(system,) for system in everyone])
    ]
    places = [each for each in stimuli for _ in range(design.judgments)]
    free = [FreeSlot(n, n // design.judgments, t.picture, kind) for n, (t, kind) in enumerate(places)]
    parts = [portions[target.id].part for target, _ in places]
    on_a_picture = design.judgments * len(everyone) * design.targets_per_picture
    hands = hands_of(free, design.batch, on_a_picture, lambda slot: parts[slot.id], returning)
    given = {slot.id: (worker, number) for number, (worker, hand) in enumerate(hands) for slot in hand}
    rows = [
        (n, n // design.judgments, str(system), t.id, t.picture, t.is_shared, parts[n], *given[n])
        for n, (t, kind) in enumerate(places)
        for system in kind
    ]
    names = ["slot", "stimulus", "system", "ref_id", "image_id", "is_shared", "part", "worker", "hand"]
    return pd.DataFrame(rows, columns=names)


def latent_of(
    random: np.random.Generator, rows: pd.DataFrame, levels: Floats, taste: float, studies: int
) -> Floats:
    """Draw the sums that answers are cut from, by study and row. A shared text has the mean of `levels`."""
    first = rows.drop_duplicates("slot")
    system, worker = first["system"].to_numpy(dtype=int), first["worker"].to_numpy()
    target, systems, crowd = pd.factorize(first["ref_id"])[0], len(levels), worker.max() + 1
    picture = pd.factorize(first.drop_duplicates("ref_id")["image_id"])[0]
    latent = random.normal(0, NOISE_SD, (studies, len(first)))
    latent += np.where(first["is_shared"], levels.mean(), levels[system])
    latent += effect_on(random, TARGET_SD, studies, picture)[:, target]
    texts = effect_on(random, TEXT_SD, studies * systems, picture).reshape(studies, systems, -1)
    leaning = random.normal(0, WORKER_SD, (studies, 1, crowd))
    leaning = leaning + random.normal(0, taste, (studies, systems, crowd))
    latent += texts[:, system, target] + leaning[:, system, worker]
    return np.asarray(latent[:, rows["slot"].to_numpy()])


def spread_of(taste: float) -> float:
    """Give the SD of those sums."""
    return math.hypot(TARGET_SD, TEXT_SD, WORKER_SD, NOISE_SD, taste)


def as_measures(
    rows: pd.DataFrame, answers: Floats, scale: tuple[int, int] = (0, 1), rule: tuple[int, int] = (1, 1)
) -> tuple[pd.DataFrame, list[Measure]]:
    """Give the rows with each study's answers as a measure of its own, so that one call tests them all."""
    names = [f"study {number}" for number in range(len(answers))]
    frames = [rows.reset_index(drop=True), pd.DataFrame(answers.T, columns=names)]
    if rule[1] == 1:
        return pd.concat(frames, axis=1), [Measure(name, name, scale) for name in names]
    passed = frames[1].groupby([frames[0]["stimulus"], frames[0]["system"]]).transform("sum") >= rule[0]
    measures = [Measure(name, f"{name} passed", scale, votes=name) for name in names]
    return pd.concat([*frames, passed.add_suffix(" passed")], axis=1), measures


def followed(
    rows: pd.DataFrame, answers: Floats, boundaries: Boundaries, rule: tuple[int, int] = (1, 1)
) -> list[Ending]:
    """Take studies on one layout through their looks. `answers` are by study and row.

    `decide_on` takes one study at a time, and is too slow for so many. So its two steps are called here for
    all at once, and at each look it must agree about the first study with each outcome.
    """
    systems, endings = sorted(rows["system"].unique()), dict[int, Ending]()
    for look, threshold in enumerate(boundaries.difference, 1):
        going, is_read = [n for n in range(len(answers)) if n not in endings], rows["part"].le(look)
        if not going:
            break
        read, measures = as_measures(rows[is_read], answers[going][:, is_read.to_numpy()], rule=rule)
        checked = set()
        families = families_of(read, measures, systems, rule)
        for study, measure, family in zip(going, measures, families, strict=True):
            outcome = boundaries.outcome(look, family.p, p_holm := holm(family.p))
            if outcome not in checked:
                checked.add(outcome)
                if decide_on({"all": read}, measure, systems, rule, boundaries, look)[0] != outcome:
                    raise RuntimeError(f"The product decides look {look} otherwise than this benchmark.")
            if outcome != "continue":
                endings[study] = Ending(look, outcome, family.differences[0].gap, p_holm < threshold)
    return [endings[study] for study in range(len(answers))]
