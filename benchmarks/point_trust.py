"""The part of `bench_trust` that is about `point`: accuracy, and the rarer shares of each kind of failure.

Hits are those of `simulated_studies`. What kind a failure is depends on the text, and on the worker's own
readiness to say that several objects fit, or that nothing does.
"""

from collections import defaultdict
from functools import cache
from itertools import product

import numpy as np
import pandas as pd

from analysis.stats.families import LEVEL
from analysis.studies.comparisons import compare_judgments
from analysis.studies.measures import by_system, describe
from analysis.tasks.point.tables import FAILURES
from analysis.tasks.search.results import ACCURACY
from benchmarks.simulated_studies import (
    LEAST_COVERED,
    LEAST_COVERED_ALONE,
    MOST_REJECTED,
    NAMES,
    NOISE_SD,
    TASTE_SD,
    TEXT_SD,
    WORKER_SD,
    Cell,
    Floats,
    Ids,
    keys_of,
    seating,
    simulate,
)

STUDIES, AT_ONCE = 1000, 250
MEASURES = [ACCURACY, *FAILURES]
SEVERAL_ABOVE, NOTHING_ABOVE = 0.4, 1.0
GRID = [
    Cell(judgments, targets, workers, TASTE_SD, 1, "middling")
    for workers, targets, judgments in product(("nine", "many"), (60, 300), (3, 1))
]


def outcomes(random: np.random.Generator, workers: Ids, cell: Cell) -> dict[str, Floats]:
    """Draw one study, as an array by system, target and judgment for each measure's column."""
    hit = simulate(random, workers, cell).hit
    of_text = random.normal(0, TEXT_SD, (2, *workers.shape[:2], 1))
    urges = random.normal(of_text + random.normal(0, WORKER_SD, (2, workers.max() + 1))[:, workers], NOISE_SD)
    ambiguous = (1 - hit) * (urges[0] > SEVERAL_ABOVE)
    not_found = (1 - hit - ambiguous) * (urges[1] > NOTHING_ABOVE)
    wrong = 1 - hit - ambiguous - not_found
    return {"hit": hit, "wrong": wrong, "ambiguous": ambiguous, "not_found": not_found}


@cache
def truth() -> dict[str, Floats]:
    """Give each system's shares of a million targets, with a new worker for every judgment."""
    cell = GRID[0]._replace(targets=10**6, judgments=1)
    everyone_new = np.arange(len(NAMES) * cell.targets).reshape(len(NAMES), -1, 1)
    drawn = outcomes(np.random.default_rng(0), everyone_new, cell)
    return {name: values.mean((1, 2)) for name, values in drawn.items()}


def rates(cell: Cell, studies: int) -> pd.DataFrame:
    """Give how often each check holds for each measure. An undefined interval counts as a miss."""
    random, workers, found = np.random.default_rng(1 + GRID.index(cell)), seating(cell), defaultdict(list)
    for start in range(0, studies, AT_ONCE):
        drawn = [outcomes(random, workers, cell) for _ in range(min(AT_ONCE, studies - start))]
        for measure in MEASURES:
            columns = {str(number): each[measure.column].ravel() for number, each in enumerate(drawn)}
            rows = keys_of(workers, cell).join(pd.DataFrame(columns))
            copies = [measure._replace(column=name) for name in columns]
            own, (a, _, c) = by_system(rows, columns, ["A"])["A"], truth()[measure.column]
            pairs = (compare_judgments(rows, copies, ["A", other]) for other in "BC")
            for copy, null, real in zip(copies, *pairs, strict=True):
                low, high = describe(own, copy)["interval"]
                found[measure.name].append(
                    (null["p"] < LEVEL, real["low"] <= a - c <= real["high"], low <= a <= high)
                )
    checks = ["false positives", "difference covered", "system covered"]
    return pd.DataFrame({name: np.mean(each, axis=0) for name, each in found.items()}, checks).T


def failures(studies: int = STUDIES) -> list[str]:
    """Print the rates, and name the checks that fail. Pooling the sizes keeps chance from failing one."""
    cells = {(cell.workers, cell.targets, cell.judgments): rates(cell, studies) for cell in GRID}
    table = pd.concat(cells, names=["workers", "targets", "judgments", "measure"])
    pooled = table.groupby(["workers", "measure"], sort=False).mean()
    shares = ", ".join(f"{name} {each[0]:.1%}" for name, each in truth().items())
    print(f"\nClicks, in percent of {studies:,} studies a cell. System A's true shares: {shares}")
    print(*((100 * each).round(1).to_string() for each in (table, pooled)), sep="\n\n")
    holds = {
        "false positives of clicks": pooled["false positives"].max() <= MOST_REJECTED,
        "coverage of clicks' differences": pooled["difference covered"].min() >= LEAST_COVERED,
        "coverage of clicks' shares": pooled["system covered"].min() >= LEAST_COVERED_ALONE,
    }
    return [name for name, is_held in holds.items() if not is_held]
