"""Choosing one worker's slots from those that are free."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

LOOKAHEAD = 4
"""A hand is chosen from this many hands' worth of pictures, so that its cost is flat in the study's size."""


class FreeSlot(NamedTuple):
    id: int
    stimulus: int
    picture: int
    systems: Hashable


def deal_by_part(
    parts: Iterable[Iterable[FreeSlot]], size: int, held: Sequence[Hashable] = (), *, spread: bool = False
) -> list[FreeSlot]:
    """Deal all that the first part can give, and top the hand up from each further one in turn.

    So a look comes as soon as it can, and little is collected beyond a look that stops the study.
    """
    hand: list[FreeSlot] = []
    for part in parts:
        met = {slot.picture for slot in hand}
        free = [slot for slot in part if slot.picture not in met]
        hand += deal(free, size - len(hand), [*held, *(slot.systems for slot in hand)], spread=spread)
    return hand


def deal(
    free: Sequence[FreeSlot], size: int, held: Sequence[Hashable] = (), *, spread: bool = False
) -> list[FreeSlot]:
    """Up to `size` of the slots, each on a different picture. In order of priority:

    1. Take every picture that has a free slot for each worker still needed, or one more would be needed.
       Where workers come back for more, `spread` always takes the emptiest pictures, so that the
       last slots do not sit on a few that everybody has met.
    2. Give each system its share, counting those `held` already. Stimuli that several systems share
       are a kind of their own, dealt in proportion too.
    3. Prefer the earliest pictures, so that a study that stops early has some fully judged.

    It is a minimum-cost matching of pictures to seats, where each further seat of a kind costs more.
    """
    if not free or size < 1:
        return []
    left = Counter(slot.picture for slot in free)
    workers_needed = max(math.ceil(len(free) / size), *left.values())
    slack = {picture: workers_needed - n if spread else n < workers_needed for picture, n in left.items()}
    pictures = sorted(left, key=slack.__getitem__)[: LOOKAHEAD * size]
    size = min(size, len(pictures))
    offer = {(slot.picture, slot.systems): slot for slot in reversed(free)}

    supply, had = Counter(slot.systems for slot in free), Counter(held)
    hand = size + len(held)
    kinds = list(supply)
    seats = [(k, n) for k, kind in enumerate(kinds) for n in range(min(size, supply[kind]))]
    share = {kind: (supply[kind] + had[kind]) / (len(free) + len(held)) for kind in kinds}
    unevenness = np.array([had[kinds[k]] + n - hand * share[kinds[k]] for k, n in seats])
    can_wait = np.array([slack[picture] - slack[pictures[0]] for picture in pictures])
    reluctance = can_wait * 4 * hand * size + np.arange(len(pictures)) / len(pictures) / 100
    offered = np.array([[(picture, kind) in offer for kind in kinds] for picture in pictures])
    cost = np.where(offered[:, [k for k, _ in seats]], reluctance[:, None] + unevenness + hand + 1, np.inf)

    # Every seat costs something and the bench nothing, so exactly `size` pictures are seated.
    bench = np.zeros((len(pictures), len(pictures) - size))
    rows, columns = linear_sum_assignment(np.hstack([cost, bench]))
    return [
        offer[pictures[row], kinds[seats[column][0]]]
        for row, column in zip(rows, columns, strict=True)
        if column < len(seats)
    ]
