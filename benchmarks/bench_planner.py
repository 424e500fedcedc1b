"""Is the planner's power within 3 points of what simulated studies have?

The simulation shares no code with the planner. It draws single judgments from normal effects of target,
text and worker, lets systems share stimuli, applies the quorum, and runs the report's tests and correction.
One system leads and the rest are level. The planner is told only what its user would state: the rate and
the gap, as measured on 2,000,000 simulated targets, and the variances' shares.

Usage: python -m benchmarks.bench_planner [STUDIES_PER_CELL]
"""

import sys
from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis import stats
from analysis.planning.assumptions import Assumptions
from analysis.planning.pilot import spread_of
from analysis.planning.power import power
from analysis.studies.measures import TESTS

Floats = NDArray[np.float64]

STUDIES, MOST_MISSED, POPULATION = 4000, 0.03, 2_000_000
TARGET_SD, TEXT_SD, WORKER_SD, NOISE_SD = 0.7, 0.7, 0.6, 1.0
CUTS, SET_SIZE, BATCH = np.array([-1.8, -0.8, 0.2, 1.3]), 5, 20


class Cell(NamedTuple):
    measure: str
    lead: float
    """On the latent scale."""
    targets: int
    systems: int = 2
    quorum: int = 2
    judgments: int = 3
    shared: float = 0.1
    level: float = 0.8
    per_judgment: bool = False
    batch: int = BATCH


def seating(cell: Cell) -> NDArray[np.int64]:
    """Who makes each judgment. A worker meets a picture once, and the systems in turn."""
    system, target, turn = np.indices((cell.systems, cell.targets, cell.judgments))
    seat = (system + target) % cell.systems * cell.judgments + turn
    return np.asarray(target // cell.batch * cell.systems * cell.judgments + seat)


def judge(random: np.random.Generator, cell: Cell, workers: NDArray[np.int64]) -> tuple[Floats, Floats]:
    """The answers by system, target and judgment, and which targets have one stimulus for all."""
    same = random.random(cell.targets) < cell.shared
    merit = random.normal(0, TARGET_SD, cell.targets) + random.normal(0, TEXT_SD, workers.shape[:2])
    merit[0] += cell.lead * np.where(same, 0.5, 1)
    latent = cell.level + merit[..., None] + random.normal(0, WORKER_SD, workers.max() + 1)[workers]
    if cell.measure == "quality":
        latent = latent[..., None] + random.normal(0, TEXT_SD, (*workers.shape[:2], 1, SET_SIZE))
    latent = latent + random.normal(0, NOISE_SD, latent.shape)
    answers = (1 + np.searchsorted(CUTS, latent) if cell.measure == "rating" else latent > 0).astype(float)
    answers[1:, same] = answers[0, same]
    return answers, same.astype(float)


def by_target(cell: Cell, answers: Floats) -> Floats:
    if cell.measure in ("rating", "click_success"):
        return np.asarray(answers.mean(2))
    passed = (answers.sum(2) >= cell.quorum).astype(float)
    return np.asarray(passed.mean(2) if cell.measure == "quality" else passed)


def simulated_power(cell: Cell, studies: int, seed: int) -> float:
    random, workers, found = np.random.default_rng(seed), seating(cell), 0
    test = TESTS["mcnemar" if cell.measure == "task_success" else "paired_t"]
    for _ in range(studies):
        results = [test(a, b) for a, b in combinations(by_target(cell, judge(random, cell, workers)[0]), 2)]
        found += stats.holm([each["p"] for each in results])[0] < 0.05 and results[0]["difference"] > 0
    return float(found / studies)


def population(cell: Cell, targets: int) -> tuple[Floats, Floats]:
    """The leader and one other, on targets that each have workers of their own."""
    everyone = cell._replace(targets=targets, systems=2, batch=1)
    return judge(np.random.default_rng(0), everyone, seating(everyone))


def stated(cell: Cell, targets: int = POPULATION) -> Assumptions:
    answers, same = population(cell, targets)
    values = by_target(cell, answers)
    better, worse = answers.mean((1, 2)) if cell.per_judgment else values.mean(1)
    of_text = TARGET_SD**2 + TEXT_SD**2
    sd, agreement, correlation = 1.0, of_text / (of_text + WORKER_SD**2 + NOISE_SD**2), TARGET_SD**2 / of_text
    if cell.measure in ("rating", "quality"):
        seen = answers[:, same == 0, 0] if cell.measure == "rating" else values[:, same == 0]
        sd, correlation = np.sqrt(seen.var(1).mean()), np.asarray(np.corrcoef(seen))[0, 1]
    if cell.measure == "rating":
        agreement = np.mean([np.corrcoef(own[same == 0, :2].T)[0, 1] for own in answers])
        correlation /= agreement
    return Assumptions(
        cell.measure,
        gap=better - worse,
        rate=(better + worse) / 2,
        per_judgment=cell.per_judgment,
        systems=cell.systems,
        judgments=cell.judgments,
        quorum=cell.quorum,
        shared=cell.shared,
        sd=sd,
        agreement=agreement,
        correlation=correlation,
    )


def grid() -> Iterator[tuple[str, Cell]]:
    sizes = [(0.25, 60), (0.25, 300), (0.25, 900), (0.5, 60), (0.5, 250), (1.1, 25), (1.1, 60)]
    for (lead, targets), rule, systems in product(sizes, [(1, 1), (2, 3), (3, 3), (3, 5)], [2, 3, 5]):
        yield "task success", Cell("task_success", lead, targets, systems, *rule)
    for (lead, targets), systems in product(sizes, [2, 3]):
        cell = Cell("task_success", lead, targets, systems)
        yield "stated per judgment", cell._replace(per_judgment=True)
        yield "near the ceiling", cell._replace(level=2.0)
        yield "40% shared", cell._replace(shared=0.4)
        yield "every worker sees every picture", cell._replace(batch=targets)
    for (lead, targets), systems in product([(0.25, 60), (0.25, 300), (0.5, 25), (0.5, 100)], [2, 3, 5]):
        yield "rating", Cell("rating", lead, targets, systems)
        yield "set quality", Cell("quality", lead, targets, systems, shared=0, batch=10)
        yield "click success", Cell("click_success", lead, targets, systems, shared=0, batch=5)


def pilot_coverage(cell: Cell, pilots: int) -> float:
    """How often a pilot's interval holds the true SD, of those that give one."""
    true = np.subtract(*by_target(cell, population(cell, POPULATION)[0])).std()
    random, workers, held = np.random.default_rng(1), seating(cell), []
    for _ in range(pilots):
        differences = np.subtract(*by_target(cell, judge(random, cell, workers)[0]))
        if np.ptp(differences):
            low, high = spread_of(differences).interval
            held.append(low <= true <= high)
    return float(np.mean(held))


def main() -> None:
    studies = int(sys.argv[1]) if sys.argv[1:] else STUDIES
    rows = []
    for seed, (group, cell) in enumerate(grid()):
        assumed = stated(cell)
        found = {"planned": power(assumed, cell.targets), "simulated": simulated_power(cell, studies, seed)}
        rows.append({"group": group, **cell._asdict(), "gap": assumed.gap, **found})
    table = pd.DataFrame(rows).assign(error=lambda each: 100 * (each["planned"] - each["simulated"]))
    print(f"Planned less simulated power, in points, over {studies:,} studies a cell")
    print(table.groupby("group", sort=False)["error"].agg(["count", "min", "mean", "max"]).round(1))
    for measure, targets in product(["task_success", "rating", "quality", "click_success"], [20, 60]):
        covered = pilot_coverage(Cell(measure, 0.25, targets), studies)
        print(f"A pilot's interval covers, {measure}, {targets} targets: {covered:.1%}")
    missed = table[table["error"].abs() > 100 * MOST_MISSED]
    sys.exit(f"Missed by over 3 points:\n{missed.round(3).to_string()}" if len(missed) else 0)


if __name__ == "__main__":
    main()
