"""Does a report's test keep its level, do its 95% intervals cover, and what does that cost in power?

Simulated studies go through the functions that fill a report, many at a time, as columns of one table.
The first study of each cell also goes through `build_report` whole, and must get the same numbers. The peer
is the classical test of the same studies. The truth comes from a million targets with workers of their own.

The tasks `compare` and `point` have cells of their own, and a task's name runs only those.

Usage: python -m benchmarks.bench_trust [compare|point] [STUDIES_PER_CELL [CSV_OF_EVERY_CELL]]
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from tqdm import tqdm

from analysis.stats.correlation import Correlations
from analysis.stats.families import LEVEL
from analysis.studies import build_report
from analysis.studies.comparisons import compare_judgments
from analysis.studies.measures import Measure, by_system, describe, success_interval
from analysis.studies.record import Record
from analysis.tasks.rate_set.results import quality_of
from analysis.tasks.search.results import ACCURACY, SUCCESS
from benchmarks import choice_trust, point_trust
from benchmarks import simulated_studies as simulated
from benchmarks.simulated_studies import (
    LEAST_COVERED,
    LEAST_COVERED_ALONE,
    MOST_REJECTED,
    NAMES,
    Cell,
    Study,
    columns_of,
    keys_of,
    seating,
    simulate,
)

STUDIES, AT_ONCE = 8000, 250
MOST_POWER_LOST = 0.06
MANY = 20
"""The smallest studies have as few as 4 workers even with twenty pictures each, which costs power."""
MEASURES = [SUCCESS, ACCURACY, Measure("rating", "rating", (1, 5)), quality_of(5)]
GRID = [
    Cell(*each)
    for each in product(
        (3, 1), (25, 60, 300), ("nine", "many"), (0, simulated.TASTE_SD), (1, 3), simulated.LEVELS
    )
]


@cache
def truth(judgments: int, taste: float, level: str, targets: int) -> dict[str, Any]:
    cell = Cell(judgments, targets, "", taste, 1, level)
    everyone_new = np.arange(len(NAMES) * cell.targets * judgments).reshape(len(NAMES), -1, judgments)
    study = simulate(np.random.default_rng(0), everyone_new, cell)
    means = {name: values.mean((1, 2)) for name, values in columns_of(study, cell.rule[0]).items()}
    return means | {"correlation": spearmanr(study.score.ravel(), study.hit.mean(2).ravel()).statistic}


def table_of(keys: pd.DataFrame, studies: list[Study], cell: Cell) -> tuple[pd.DataFrame, list[Measure]]:
    """The studies side by side, with a copy of each measure for each."""
    columns = {
        f"{name} {number}": values.ravel()
        for number, study in enumerate(studies)
        for name, values in columns_of(study, cell.rule[0]).items()
    }
    measures = [
        each._replace(column=f"{each.column} {number}", votes=each.votes and f"{each.votes} {number}")
        for number, each in product(range(len(studies)), MEASURES)
    ]
    return keys.join(pd.DataFrame(columns)), measures


def checks(
    keys: pd.DataFrame, studies: list[Study], cell: Cell, true: dict[str, Any]
) -> Iterator[tuple[str, str, bool]]:
    """Each measure, what is checked, and whether it happened. An undefined interval counts as a miss."""
    rows, measures = table_of(keys, studies, cell)
    own = by_system(rows, rows.columns[5:], ["A"])["A"]
    level, apart = (compare_judgments(rows, measures, ["A", other], cell.rule) for other in "BC")
    for measure, null, real in zip(measures, level, apart, strict=True):
        a, _, c = true[measure.column.split()[0]]
        low, high = (
            success_interval(own, measure, cell.rule) if measure.votes else describe(own, measure)["interval"]
        )
        yield measure.name, "system covered", low <= a <= high
        yield measure.name, "difference covered", real["low"] <= a - c <= real["high"]
        for prefix, key in (("", "p"), ("classical ", "p_classical")):
            yield measure.name, f"{prefix}false positives", null[key] < LEVEL
            yield measure.name, f"{prefix}power", real[key] < LEVEL and real["difference"] > 0
    for study in studies[::5]:
        scores = study.score.repeat(cell.judgments)
        found = Correlations(scores, keys["stimulus"], keys["image_id"], keys["worker"]).to(study.hit.ravel())
        yield "accuracy", "correlation covered", found.interval[0] <= true["correlation"] <= found.interval[1]


def assert_as_reported(keys: pd.DataFrame, study: Study, cell: Cell) -> None:
    """The whole report of a `locate` study has the numbers that `checks` goes by."""
    question = {"name": "rating", "text": "", "scale": list("12345"), "better": "high"}
    design: dict[str, Any] = {
        "name": "trust",
        "task": "locate",
        "dataset": "",
        "splits": ["test"],
        "systems": ["A", "C"],
    }
    design |= {"quorum": cell.rule[0], "judgments": cell.judgments, "seed": 1, "hit": "iou", "iou": 0.5}
    facts = {"design": design | {"questions": [question]}, "digest": "", "state": "closed", "simulated": True}
    given = keys.assign(split="test", iou=study.hit.ravel(), rating_rating=study.rating.ravel())
    given = given[given["system"] != "B"].assign(box_x=0, seconds_to_locate=1)
    stimuli = given[["stimulus", "system", "split", "ref_id", "image_id"]].drop_duplicates()
    unscored = dict.fromkeys(["bleu1", "cider", "meteor", "self_cider"], np.nan)
    record = Record(
        facts | {"notes": [], "score_notes": [], "uncounted": {}},
        stimuli.assign(text="", category="", same_type_distractors=0, **unscored),
        given.drop(columns="system"),
    )
    reported = build_report(record).summary["splits"]["test"]["comparisons"]
    rows, measures = table_of(keys, [study], cell)
    ours = compare_judgments(rows, measures[:3], ["A", "C"], cell.rule)
    numbers = [[[row[key] for key in ("p", "low", "high")] for row in each] for each in (reported, ours)]
    np.testing.assert_allclose(numbers[0], numbers[1])


def rates(cell: Cell, studies: int, truth_targets: int = 10**6) -> list[dict[str, Any]]:
    random, workers = np.random.default_rng(GRID.index(cell)), seating(cell)
    keys, found = keys_of(workers, cell), defaultdict(list)
    true = truth(cell.judgments, cell.taste, cell.level, truth_targets)
    assert_as_reported(keys, simulate(random, workers, cell), cell)
    for start in range(0, studies, AT_ONCE):
        some = [simulate(random, workers, cell) for _ in range(min(AT_ONCE, studies - start))]
        for measure, check, happened in checks(keys, some, cell, true):
            found[measure, check].append(happened)
    return [
        cell._asdict()
        | {"crowd": workers.max() + 1, "measure": measure.name}
        | {check: np.mean(each) for (name, check), each in found.items() if name == measure.name}
        for measure in MEASURES
    ]


def holds(check: str, found: list[float]) -> bool:
    if "rejects" in check or check == "false positives":
        return max(found) <= MOST_REJECTED
    least = LEAST_COVERED if "difference" in check else LEAST_COVERED_ALONE
    return "cover" not in check or min(found) >= least


def main() -> None:
    tasks = {"compare": choice_trust, "point": point_trust}
    if sys.argv[1:] and sys.argv[1] in tasks:
        failed = tasks[sys.argv[1]].failures(*map(int, sys.argv[2:3]))
    else:
        studies = int(sys.argv[1]) if sys.argv[1:] else STUDIES
        failed = failures(studies)
        for each in tasks.values():
            failed += each.failures(min(studies, each.STUDIES))
    sys.exit(f"Failed: {'; '.join(failed)}" if failed else 0)


def failures(studies: int) -> list[str]:
    with ProcessPoolExecutor(2) as pool:
        cells = tqdm(pool.map(partial(rates, studies=studies), GRID), total=len(GRID), disable=None)
        table = pd.DataFrame([row for rows in cells for row in rows])
    if sys.argv[2:]:
        table.to_csv(sys.argv[2], index=False)
    worst = {
        name: "min" if "covered" in name else "max" for name in table.filter(regex="covered|false").columns
    }
    print(f"The worst of each group of cells, in percent of {studies:,} studies a cell")
    print((100 * table.groupby(["judgments", "workers", "targets"]).agg(worst)).round(1).to_string())
    # Elsewhere the classical tests reject too often, so their power is no yardstick.
    fair = table.query("workers == 'many' and taste == 0 and per_picture == 1")
    fair = fair.assign(lost=fair["classical power"] - fair["power"])
    print("\nPower lost to the classical tests with many workers, in points")
    lost = fair.pivot_table("lost", ["judgments", "targets", "crowd"], "measure", aggfunc="max")
    print((100 * lost).round(1).to_string())
    failed = [name for name in worst if not holds(name, list(table[name].dropna()))]
    failed += ["power"] * bool(fair["lost"][fair["crowd"] >= MANY].max() > MOST_POWER_LOST)
    return failed


if __name__ == "__main__":
    main()
