"""Do the default tests keep their level, and do the 95% intervals cover?

Each judgment is cut from a latent sum of normal effects: of the target, of the system's text for it, of
the worker, and noise. Workers get their stimuli from the product's own dealer. Systems A and B are
equally good, and C is worse. The truth comes from a million targets, each with workers of its own.

Usage: python -m benchmarks.bench_trust [STUDIES_PER_CELL]
"""

import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import spearmanr

from analysis import stats
from analysis.studies.measures import TESTS
from evalsite.studies.dealing import LOOKAHEAD, FreeSlot, deal

Floats = NDArray[np.float64]
Ids = NDArray[np.int64]

STUDIES = 4000
MOST_REJECTED, LEAST_COVERED = 0.06, 0.93
QUORUM, JUDGMENTS, SET_SIZE, BATCH = 2, 3, 5, 20
SYSTEMS = np.array([0, 0, -0.5])
TARGET_SD, TEXT_SD, WORKER_SD, NOISE_SD = 0.7, 0.7, 0.6, 1.0
CUTS = np.array([-1.8, -0.8, 0.2, 1.3])

LEVELS = {"middling": 0.8, "near the ceiling": 2.0}
TASTE_SD = 0.3
"""For the stress test alone: each worker also likes some systems more than others."""


class Cell(NamedTuple):
    targets: int
    crowd: str
    level: str
    taste: float = 0


class Study(NamedTuple):
    """Arrays by system, target and judgment."""

    hit: Floats
    rating: Floats
    unambiguous: Floats
    """With a further axis for the members of the set."""
    score: Floats
    """An automatic score, by system and target: skewed, often 0, and loosely tied to the text's merit."""

    def votes(self, measure: str) -> Floats:
        return (
            self.unambiguous.mean(3)
            if measure == "set quality"
            else self.rating
            if measure == "rating"
            else self.hit
        )

    def by_target(self) -> dict[str, Floats]:
        return {
            "task success": (self.hit.sum(2) >= QUORUM).astype(float),
            "set quality": (self.unambiguous.sum(2) >= QUORUM).mean(2),
            "accuracy": self.hit.mean(2),
            "rating": self.rating.mean(2),
        }


@cache
def seating(targets: int, crowd: str) -> Ids:
    """Who makes each judgment. Few: nine workers see every picture. Many: twenty pictures each."""
    workers = np.zeros((len(SYSTEMS), targets, JUDGMENTS), dtype=np.int64)
    places = list(product(range(targets), range(len(SYSTEMS)), range(JUDGMENTS)))
    free = [FreeSlot(i, i // JUDGMENTS, target, system) for i, (target, system, _) in enumerate(places)]
    size = targets if crowd == "few" else BATCH
    worker = 0
    while free:
        hand = set(deal(free[: LOOKAHEAD * size * len(SYSTEMS) * JUDGMENTS], size))
        for slot in hand:
            target, system, turn = places[slot.id]
            workers[system, target, turn] = worker
        free, worker = [slot for slot in free if slot not in hand], worker + 1
    return workers


def simulate(random: np.random.Generator, workers: Ids, cell: Cell) -> Study:
    systems, targets, _ = workers.shape
    crowd = int(workers.max()) + 1
    merit = (
        SYSTEMS[:, None]
        + random.normal(0, TARGET_SD, targets)
        + random.normal(0, TEXT_SD, (systems, targets))
    )
    leaning = random.normal(0, WORKER_SD, crowd) + random.normal(0, cell.taste, (systems, crowd))
    latent = LEVELS[cell.level] + merit[..., None] + leaning[np.arange(systems)[:, None, None], workers]
    members = latent[..., None] + random.normal(0, TEXT_SD, (systems, targets, 1, SET_SIZE))
    return Study(
        hit=(random.normal(latent, NOISE_SD) > 0).astype(float),
        rating=1.0 + np.searchsorted(CUTS, random.normal(latent, NOISE_SD)),
        unambiguous=(random.normal(members, NOISE_SD) > 0).astype(float),
        score=np.maximum(0, random.normal(merit + 0.5, 1.5)) ** 2,
    )


def correlation_interval(study: Study, workers: Ids) -> tuple[float, float]:
    system, target, _ = (axis.ravel() for axis in np.indices(workers.shape))
    scores, stimuli = study.score[system, target], target * len(SYSTEMS) + system
    return stats.crowd_correlation(scores, study.hit.ravel(), stimuli, target, workers.ravel()).interval


@cache
def truth(level: str, taste: float) -> dict[str, Floats]:
    everyone_new = np.arange(len(SYSTEMS) * 10**6 * JUDGMENTS).reshape(len(SYSTEMS), -1, JUDGMENTS)
    study = simulate(np.random.default_rng(0), everyone_new, Cell(0, "", level, taste))
    means = {name: values.mean(1) for name, values in study.by_target().items()}
    return means | {
        "correlation": np.array([spearmanr(study.score.ravel(), study.hit.mean(2).ravel()).statistic])
    }


def checks(study: Study, workers: Ids, true: dict[str, Floats]) -> Iterator[tuple[str, bool]]:
    """An undefined interval counts as a miss."""
    values, who = study.by_target(), workers[0].ravel()
    targets, rule = np.arange(workers.shape[1]), (QUORUM, JUDGMENTS)
    judged, success = targets.repeat(JUDGMENTS), values["task success"][0]
    intervals = {
        "task success": stats.quorum_interval(success, targets, study.hit[0].ravel(), who, rule),
        "set quality": stats.quorum_interval(
            values["set quality"][0], targets, study.votes("set quality")[0].ravel(), who, rule
        ),
        "accuracy": stats.crowd_interval(study.hit[0].ravel(), judged, who, (0, 1)),
        "rating": stats.crowd_interval(study.rating[0].ravel(), judged, who, (1, 5)),
        "correlation": correlation_interval(study, workers),
    }
    for name, (low, high) in intervals.items():
        yield f"covers: {name}", low <= true[name][0] <= high
    low, high = stats.wilson(int(success.sum()), len(success))
    yield "for comparison, Wilson covers", low <= true["task success"][0] <= high
    for name, (a, b, c) in values.items():
        test = TESTS["mcnemar" if name == "task success" else "paired_t"]
        yield f"rejects: {name}", test(a, b)["p"] < 0.05
        found = test(a, c)
        votes, by_quorum = study.votes(name)[[0, 2]].ravel(), name in ("task success", "set quality")
        low, high = stats.crowd_difference(
            (found.get("low", np.nan), found.get("high", np.nan)),
            votes,
            np.arange(len(votes)) < len(who),
            np.tile(judged, 2),
            workers[[0, 2]].ravel(),
            rule if by_quorum else (1, 1),
        )
        yield f"covers: difference in {name}", low <= true[name][0] - true[name][2] <= high


def rates(job: tuple[int, Cell, int]) -> dict[str, float]:
    seed, cell, studies = job
    random, workers = np.random.default_rng(seed), seating(cell.targets, cell.crowd)
    counts: Counter[str] = Counter()
    for _ in range(studies):
        for name, outcome in checks(simulate(random, workers, cell), workers, truth(cell.level, cell.taste)):
            counts[name] += bool(outcome)
    return {name: count / studies for name, count in counts.items()}


def holds(check: str, found: list[float]) -> bool:
    if check.startswith("rejects"):
        return max(found) <= MOST_REJECTED
    return not check.startswith("covers") or min(found) >= LEAST_COVERED


def main() -> None:
    studies = int(sys.argv[1]) if sys.argv[1:] else STUDIES
    designs = list(product((25, 60, 300), ("few", "many")))
    groups = {level: [Cell(*design, level) for design in designs] for level in LEVELS}
    groups["stress"] = [Cell(*design, "middling", TASTE_SD) for design in designs]
    failed = []
    with ProcessPoolExecutor(2) as pool:
        for number, (label, cells) in enumerate(groups.items(), start=1):
            jobs = [(100 * number + i, cell, studies) for i, cell in enumerate(cells)]
            table = pd.DataFrame(pool.map(rates, jobs), index=[f"{c.targets} {c.crowd}" for c in cells]).T
            print(f"\n{label}: percent of {studies:,} studies")
            print((100 * table.sort_index()).round(1).to_string(), flush=True)
            if label != "stress":
                failed += [
                    f"{label}, {name}" for name, row in table.iterrows() if not holds(str(name), list(row))
                ]
    sys.exit(f"Failed: {'; '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
