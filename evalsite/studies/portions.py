"""Sharing a study's targets out by seed: into the parts between looks, and those rated or judged twice."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from evalsite.crowd.seeded_order import lot
from evalsite.studies.design import Design

if TYPE_CHECKING:
    from evalsite.studies.candidates import Candidate


class Portion(NamedTuple):
    """How one target is judged. It is the same for every system, so that they stay paired."""

    part: int = 1
    rated: bool = True
    repeated: bool = False


def portions_of(design: Design, targets: Sequence["Candidate"]) -> dict[int, Portion]:
    """Give each target's portion, by its primary key."""
    parts = _parts(design, targets)
    rated = _share(design, targets, parts, "rated", design.rated_share)
    repeated = _share(design, targets, parts, "repeated", design.repeated_share)
    return {t.id: Portion(parts[t.picture], t.id in rated, t.id in repeated) for t in targets}


def _parts(design: Design, targets: Sequence["Candidate"]) -> dict[int, int]:
    """Give each picture a part, so that each split's targets are spread evenly over the parts.

    A picture stays whole, since its targets resemble each other. The order is drawn anew, because the draw
    reaches pictures with many targets sooner.
    """
    first: dict[int, Candidate] = {}
    for target in targets:
        first.setdefault(target.picture, target)
    sizes = Counter(target.picture for target in targets)
    totals = Counter(first[target.picture].split for target in targets)
    parts, placed = {}, Counter[str]()
    for each in sorted(first.values(), key=lambda target: lot(design.seed, "part", target.ref_id)):
        parts[each.picture] = 1 + placed[each.split] * design.looks // totals[each.split]
        placed[each.split] += sizes[each.picture]
    return parts


def _share(
    design: Design, targets: Sequence["Candidate"], parts: dict[int, int], purpose: str, share: float
) -> set[int]:
    """Choose this share of each split's targets, rounded up, and evenly from its parts."""
    order = sorted(targets, key=lambda t: (parts[t.picture], lot(design.seed, purpose, t.ref_id)))
    chosen, seen = set(), Counter[str]()
    for target in order:
        if _is_among(share, seen[target.split]):
            chosen.add(target.id)
        seen[target.split] += 1
    return chosen


def _is_among(share: float, earlier: int) -> bool:
    """Say whether to choose the item after so many `earlier` ones, so that any first few hold the share."""
    before, after = (math.ceil(round(share * (earlier + n), 9)) for n in (0, 1))
    return after > before


def portions_of_known(design: Design, targets: Sequence[int]) -> dict[int, Portion]:
    """Give the portions of the practice rounds and then the checks, whose order was drawn by seed.

    Checks are rated as often as other stimuli, so that they do not stand out.
    """
    numbered = enumerate(targets, start=-design.practice)
    return {key: Portion(rated=n < 0 or _is_among(design.rated_share, n)) for n, key in numbered}
