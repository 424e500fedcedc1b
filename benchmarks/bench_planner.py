"""Is the planner's power within 3 points of what simulated studies have?

The simulation shares no code with the planner. It draws single judgments from normal effects of target,
text and worker, lets systems share stimuli, deals them as a study does, and runs the report's comparison.
One system leads and the rest are level. The planner is told only what its user would state: the rate and
the gap, as measured on 2,000,000 simulated targets, and the variances' shares.

Usage: python -m benchmarks.bench_planner [STUDIES_PER_CELL]
"""

import math
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.power.assumptions import Assumptions
from analysis.power.formulas import power
from analysis.power.pilot import spread_of
from analysis.studies.comparisons import compare_judgments
from analysis.studies.measures import Measure
from benchmarks.simulated_studies import (
    BATCH,
    CUTS,
    NOISE_SD,
    SET_SIZE,
    TARGET_SD,
    TEXT_SD,
    WORKER_SD,
    Floats,
    Ids,
    dealt,
)

STUDIES, MOST_MISSED, POPULATION = 4000, 0.03, 2_000_000
DEALT_TARGETS = 10_000
"""A cell draws its shared targets and deals them again, until it has dealt about so many."""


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


def judge(random: np.random.Generator, cell: Cell, workers: Ids, same: NDArray[np.bool_]) -> Floats:
    """The answers by system, target and judgment. The `same` targets have one stimulus for all systems."""
    merit = random.normal(0, TARGET_SD, cell.targets) + random.normal(0, TEXT_SD, workers.shape[:2])
    merit[0] += cell.lead * np.where(same, 0.5, 1)
    latent = cell.level + merit[..., None] + random.normal(0, WORKER_SD, workers.max() + 1)[workers]
    if cell.measure == "quality":
        latent = latent[..., None] + random.normal(0, TEXT_SD, (*workers.shape[:2], 1, SET_SIZE))
    latent = latent + random.normal(0, NOISE_SD, latent.shape)
    answers = (1 + np.searchsorted(CUTS, latent) if cell.measure == "rating" else latent > 0).astype(float)
    answers[1:, same] = answers[0, same]
    return np.asarray(answers)


def seated(random: np.random.Generator, cell: Cell) -> tuple[Ids, NDArray[np.bool_]]:
    """Who makes each judgment, and which targets are shared."""
    same = random.random(cell.targets) < cell.shared
    shared = frozenset(np.flatnonzero(same).tolist())
    return dealt(cell.systems, cell.targets, cell.judgments, cell.batch, 1, shared), same


def by_target(cell: Cell, answers: Floats) -> Floats:
    if cell.measure in ("rating", "click_success"):
        return np.asarray(answers.mean(2))
    passed = (answers.sum(2) >= cell.quorum).astype(float)
    return np.asarray(passed.mean(2) if cell.measure == "quality" else passed)


def reported(cell: Cell, workers: Ids, studies: list[Floats]) -> list[dict[str, Any]]:
    """The report's comparison of the leader with the next system, in each of these studies."""
    system, target, _ = (axis.ravel() for axis in np.indices(workers.shape))
    columns = {"system": system.astype(str), "ref_id": target, "image_id": target, "worker": workers.ravel()}
    by_quorum, members = (
        cell.measure in ("task_success", "quality"),
        SET_SIZE if cell.measure == "quality" else 1,
    )
    measures = []
    for number, answers in enumerate(studies):
        votes = f"votes {number}"
        columns[votes] = answers.reshape(workers.size, -1).sum(1)
        columns[f"outcome {number}"] = members * by_target(cell, answers).repeat(cell.judgments)
        measure = Measure("", f"outcome {number}", (0, members), votes=votes)
        measures.append(measure if by_quorum else Measure("", votes, (0, 5)))
    names = list(map(str, range(cell.systems)))
    rows = compare_judgments(pd.DataFrame(columns), measures, names, (cell.quorum, cell.judgments))
    return rows[:: math.comb(cell.systems, 2)]


def simulated_power(cell: Cell, studies: int, seed: int) -> float:
    random, found = np.random.default_rng(seed), []
    # Which targets are shared matters more, the fewer there are.
    deals = min(studies, max(10, DEALT_TARGETS // cell.targets))
    for _ in range(deals):
        workers, same = seated(random, cell)
        rows = reported(
            cell, workers, [judge(random, cell, workers, same) for _ in range(math.ceil(studies / deals))]
        )
        found += [row["p_holm"] < 0.05 and row["difference"] > 0 for row in rows]
    return float(np.mean(found))


def population(cell: Cell, targets: int) -> tuple[Floats, NDArray[np.bool_]]:
    """The leader and one other, on targets that each have workers of their own, and which are shared."""
    random, everyone = np.random.default_rng(0), cell._replace(targets=targets, systems=2)
    workers, same = np.arange(2 * targets * cell.judgments), random.random(targets) < cell.shared
    return judge(random, everyone, workers.reshape(2, targets, -1), same), same


def stated(cell: Cell, targets: int = POPULATION) -> Assumptions:
    answers, same = population(cell, targets)
    values = by_target(cell, answers)
    better, worse = answers.mean((1, 2)) if cell.per_judgment else values.mean(1)
    of_text = TARGET_SD**2 + TEXT_SD**2
    sd, agreement, correlation = 1.0, of_text / (of_text + WORKER_SD**2 + NOISE_SD**2), TARGET_SD**2 / of_text
    if cell.measure in ("rating", "quality"):
        seen = answers[:, ~same, 0] if cell.measure == "rating" else values[:, ~same]
        sd, correlation = np.sqrt(seen.var(1).mean()), np.asarray(np.corrcoef(seen))[0, 1]
    if cell.measure == "rating":
        agreement = np.mean([np.corrcoef(own[~same, :2].T)[0, 1] for own in answers])
        correlation /= agreement
    # A worker's effect shows in the answers as a text's does, in proportion to its variance.
    consistency = agreement * WORKER_SD**2 / of_text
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
        consistency=consistency,
        batch=cell.batch,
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
    random, held = np.random.default_rng(1), []
    for _ in range(pilots):
        differences = np.subtract(*by_target(cell, judge(random, cell, *seated(random, cell))))
        if np.ptp(differences):
            low, high = spread_of(differences).interval
            held.append(low <= true <= high)
    return float(np.mean(held))


def measured(seed: int, studies: int) -> dict[str, Any]:
    group, cell = list(grid())[seed]
    assumed = stated(cell)
    found = {"planned": power(assumed, cell.targets), "simulated": simulated_power(cell, studies, seed)}
    return {"group": group, **cell._asdict(), "gap": assumed.gap, **found}


def main() -> None:
    studies = int(sys.argv[1]) if sys.argv[1:] else STUDIES
    with ProcessPoolExecutor(2) as pool:
        rows = list(pool.map(partial(measured, studies=studies), range(len(list(grid())))))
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
