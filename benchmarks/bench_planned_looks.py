"""Is the planner right about looks, several targets a picture, and ratings on a share of the targets?

Judgments are drawn as in `bench_planner`, one for each stimulus, except that half of the variance of targets
and texts belongs to their picture. Each study is tested at its looks by the report's test, and stopped by the
frozen thresholds. The last cells have no gap and the smallest parts that a study may have.

Usage: python -m benchmarks.bench_planned_looks [STUDIES_PER_CELL]
"""

import sys
from dataclasses import replace
from statistics import mean
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.power.assumptions import Assumptions
from analysis.power.formulas import power
from analysis.power.stopping import shares_used
from analysis.stats.sequential import boundaries
from benchmarks import bench_planner
from benchmarks.sequential_studies import followed
from benchmarks.simulated_studies import (
    BATCH,
    CUTS,
    NOISE_SD,
    TARGET_SD,
    TEXT_SD,
    WORKER_SD,
    Floats,
    Ids,
    dealt,
    effect_on,
)

STUDIES, LEVEL = 2000, 0.8


class Cell(NamedTuple):
    measure: str
    lead: float
    targets: int
    looks: int = 5
    per_picture: int = 1
    systems: int = 2
    rated_every: int = 1


GRID = [
    Cell("accuracy", 0.25, 1200),
    Cell("accuracy", 0.25, 1200, per_picture=2),
    Cell("accuracy", 0.5, 360, looks=1, per_picture=4),
    Cell("accuracy", 0.5, 360, looks=10, per_picture=3),
    Cell("accuracy", 1.1, 80, per_picture=2),
    Cell("accuracy", 0.5, 400, systems=3),
    Cell("rating", 0.5, 640, per_picture=2, rated_every=4),
    Cell("accuracy", 0, 1200, per_picture=2),
    Cell("accuracy", 0, 400, systems=3),
    *(Cell(measure, 0, 4 * looks, looks) for measure in ("accuracy", "rating") for looks in (2, 5, 10)),
]


def judge(random: np.random.Generator, cell: Cell, workers: Ids) -> Floats:
    """Give one study's answers, by system and target."""
    picture = np.arange(cell.targets) // cell.per_picture
    latent = (
        LEVEL + effect_on(random, TARGET_SD, 1, picture) + effect_on(random, TEXT_SD, cell.systems, picture)
    )
    latent[0] += cell.lead
    latent = random.normal(latent + random.normal(0, WORKER_SD, workers.max() + 1)[workers], NOISE_SD)
    return np.asarray(np.searchsorted(CUTS, latent) if cell.measure == "rating" else latent > 0, dtype=float)


def simulated(cell: Cell, studies: int, seed: int) -> tuple[float, float]:
    """Give how often the first pair is found to differ, and the mean share of the targets that is judged."""
    random = np.random.default_rng(seed)
    workers = dealt(cell.systems, cell.targets, 1, min(BATCH, cell.targets), cell.per_picture)[..., 0]
    answers = np.array([judge(random, cell, workers) for _ in range(studies)])
    rated = np.sort(random.permutation(cell.targets)[:: cell.rated_every])
    system, target = np.arange(cell.systems).repeat(len(rated)), np.tile(rated, cell.systems)
    ends = cell.targets * np.arange(1, cell.looks + 1) // cell.looks
    rows = pd.DataFrame(
        {"system": system.astype(str), "ref_id": target, "image_id": target // cell.per_picture}
        | {"worker": workers[system, target], "part": 1 + np.searchsorted(ends, target, side="right")}
    )
    endings = followed(rows, answers[:, system, target], boundaries(cell.looks))
    return float(np.mean([each.differs[0] for each in endings])), mean(e.look for e in endings) / cell.looks


def stated(cell: Cell, population: int = 500_000) -> Assumptions:
    """Give what a user who knew the truth would tell the planner."""
    like = bench_planner.Cell(
        "rating" if cell.measure == "rating" else "click_success", cell.lead, 0, shared=0
    )
    return replace(
        bench_planner.stated(like, population),
        measure=cell.measure,
        systems=cell.systems,
        judgments=1,
        looks=cell.looks,
        targets_per_picture=cell.per_picture,
        rated_share=1 / cell.rated_every,
    )


def main() -> None:
    studies = int(sys.argv[1]) if sys.argv[1:] else STUDIES
    print(f"Found to differ, and share of targets used: planned / simulated, over {studies:,} studies a cell")
    for seed, cell in enumerate(GRID):
        found, used = simulated(cell, studies, seed)
        assumed = stated(cell, 500_000 if cell.lead else 10_000)
        planned = f"{power(assumed, cell.targets):.1%}" if cell.lead else "5% at most"
        share = shares_used(assumed, cell.targets)[not cell.lead]
        print(f"{cell}: {planned} / {found:.1%}, {share:.2f} / {used:.2f}")


if __name__ == "__main__":
    main()
