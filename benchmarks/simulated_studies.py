"""Studies with a known truth, for the benchmarks of the statistics.

Each judgment is cut from a latent sum of normal effects: of the target, of the system's text for it, of the
worker, of the worker's taste for the system, and noise. Where targets share a picture, half of the variance
of the first two is the picture's. Systems A and B are equally good, and C is worse.
"""

from collections import deque
from collections.abc import Callable, Hashable, Iterator
from functools import cache
from itertools import count, groupby, islice, product
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evalsite.studies.slot_choice import LOOKAHEAD, FreeSlot, deal_by_part

Floats = NDArray[np.float64]
Ids = NDArray[np.int64]

NAMES, SYSTEMS = ["A", "B", "C"], np.array([0, 0, -0.5])
JUDGMENTS, SET_SIZE, BATCH = 3, 5, 20
TARGET_SD, TEXT_SD, WORKER_SD, NOISE_SD, TASTE_SD = 0.7, 0.7, 0.6, 1.0, 0.3
CUTS = np.array([-1.8, -0.8, 0.2, 1.3])
LEVELS = {"middling": 0.8, "ceiling": 2.0}
MOST_REJECTED, LEAST_COVERED = 0.06, 0.935
LEAST_COVERED_ALONE = 0.93
"""For an interval that is not of a difference."""


class Cell(NamedTuple):
    judgments: int
    targets: int
    workers: str
    """`nine`, who share out every target, or `many`, who get twenty pictures each."""
    taste: float
    per_picture: int
    level: str

    @property
    def rule(self) -> tuple[int, int]:
        return self.judgments // 2 + 1, self.judgments


class Study(NamedTuple):
    """Arrays by system, target and judgment."""

    hit: Floats
    rating: Floats
    unambiguous: Floats
    """With a further axis for the members of the set."""
    score: Floats
    """An automatic score, by system and target: skewed, often 0, and loosely tied to the text's merit."""


@cache
def dealt(
    systems: int,
    targets: int,
    judgments: int,
    batch: int,
    per_picture: int = 1,
    shared: frozenset[int] = frozenset(),
) -> Ids:
    """Who makes each judgment, by system, target and turn, when the product's dealer hands them out.

    On the `shared` targets, all systems have one stimulus.
    """
    workers = np.zeros((systems, targets, judgments), dtype=np.int64)
    kinds = [
        [tuple(range(systems))] if t in shared else [(s,) for s in range(systems)] for t in range(targets)
    ]
    places = [(t, kind, turn) for t in range(targets) for kind, turn in product(kinds[t], range(judgments))]
    free = [FreeSlot(i, i // judgments, t // per_picture, kind) for i, (t, kind, _) in enumerate(places)]
    for worker, hand in hands_of(free, batch, systems * judgments * per_picture):
        for target, kind, turn in (places[slot.id] for slot in hand):
            workers[kind, target, turn] = worker
    return workers


def hands_of(
    slots: list[FreeSlot],
    batch: int,
    on_a_picture: int,
    part_of: Callable[[FreeSlot], int] = lambda _: 1,
    returning: int = 0,
) -> Iterator[tuple[int, list[FreeSlot]]]:
    """Deal all the slots as the site does, and yield each hand with its worker.

    Everybody does one assignment, unless so many `returning` workers take turns while there is work for them.
    """
    free, newcomers = dict.fromkeys(slots), count()
    waiting = deque[tuple[int, list[FreeSlot]]]((next(newcomers), []) for _ in range(returning))
    offered = len(slots) if returning else LOOKAHEAD * batch * on_a_picture
    while free:
        worker, had = waiting.popleft() if waiting else (next(newcomers), [])
        met = {slot.picture for slot in had}
        unmet = islice((slot for slot in free if slot.picture not in met), offered)
        parts, held = (part for _, part in groupby(unmet, part_of)), list[Hashable](s.systems for s in had)
        if hand := deal_by_part(parts, batch, held, spread=bool(returning)):
            yield worker, hand
            for slot in hand:
                del free[slot]
            if returning:
                waiting.append((worker, had + hand))


def effect_on(random: np.random.Generator, sd: float, rows: int, picture: Ids) -> Floats:
    """Draw rows of an effect on each target. Half of its variance belongs to the target's `picture`."""
    own, of_picture = random.normal(0, sd / np.sqrt(2), (2, rows, len(picture)))
    return np.asarray(own + of_picture[:, picture])


def seating(cell: Cell) -> Ids:
    if cell.workers == "many":
        return dealt(len(SYSTEMS), cell.targets, cell.judgments, BATCH, cell.per_picture)
    # These meet a picture again, as in a game or in imported judgments.
    everyone = dealt(len(SYSTEMS), cell.targets, JUDGMENTS, cell.targets)
    turns = (np.arange(cell.targets)[:, None] + np.arange(cell.judgments)) % JUDGMENTS
    return np.take_along_axis(everyone, turns[None], axis=2)


def keys_of(workers: Ids, cell: Cell) -> pd.DataFrame:
    system, target, _ = (axis.ravel() for axis in np.indices(workers.shape))
    return pd.DataFrame(
        {"system": np.array(NAMES)[system], "ref_id": target, "image_id": target // cell.per_picture}
        | {"stimulus": target * len(NAMES) + system, "worker": workers.ravel()}
    )


def simulate(random: np.random.Generator, workers: Ids, cell: Cell) -> Study:
    systems, targets, _ = workers.shape
    crowd, picture = int(workers.max()) + 1, np.arange(targets) // cell.per_picture
    merit = SYSTEMS[:, None] + effect_on(random, TARGET_SD, 1, picture)
    merit = merit + effect_on(random, TEXT_SD, systems, picture)
    leaning = random.normal(0, WORKER_SD, crowd) + random.normal(0, cell.taste, (systems, crowd))
    latent = LEVELS[cell.level] + merit[..., None] + leaning[np.arange(systems)[:, None, None], workers]
    members = latent[..., None] + random.normal(0, TEXT_SD, (systems, targets, 1, SET_SIZE))
    return Study(
        hit=(random.normal(latent, NOISE_SD) > 0).astype(float),
        rating=1.0 + np.searchsorted(CUTS, random.normal(latent, NOISE_SD)),
        unambiguous=(random.normal(members, NOISE_SD) > 0).astype(float),
        score=np.maximum(0, random.normal(merit + 0.5, 1.5)) ** 2,
    )


def columns_of(study: Study, quorum: int) -> dict[str, Floats]:
    """What a report works out for each judgment, by system, target and judgment."""
    ones = np.ones_like(study.hit)
    return {
        "hit": study.hit,
        "success": ones * (study.hit.sum(2, keepdims=True) >= quorum),
        "rating": study.rating,
        "votes": study.unambiguous.sum(3),
        "quality": ones * (study.unambiguous.sum(2, keepdims=True) >= quorum).sum(3),
    }
