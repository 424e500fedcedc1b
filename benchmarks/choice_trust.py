"""The part of `bench_trust` that is about choices between two systems, with a check of the planner.

A worker sees the difference of two texts' merits, plus their own tastes for the two systems, their own
leaning to the first side, and noise. If that is small, it is a tie. Systems A and B are equally good, and C
is worse. The product's dealer hands the slots out, and the report's own functions analyse them.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from analysis.choices import PREFERENCE, TIE
from analysis.choices.biases import biases
from analysis.choices.standings import standings
from analysis.power.assumptions import assume
from analysis.power.formulas import power
from analysis.stats.families import LEVEL
from analysis.studies.comparisons import compare_judgments
from benchmarks.simulated_studies import (
    BATCH,
    LEAST_COVERED,
    MOST_REJECTED,
    NAMES,
    SYSTEMS,
    TEXT_SD,
    Floats,
    effect_on,
    hands_of,
)
from evalsite.studies.slot_choice import FreeSlot

STUDIES, FITTED_ONE_IN = 2000, 40
TIE_WITHIN, LEANING, LEANING_SD, NOISE_SD = 0.4, 0.2, 0.3, 1.4
MOST_POWER_MISSED = 0.06


class Cell(NamedTuple):
    judgments: int
    targets: int
    workers: int
    """How many share all the work out, and may meet a picture again. With 0, each gets twenty pictures."""
    taste: float
    per_picture: int
    identical: float
    """The share of targets for which all systems wrote the same."""
    systems: str = "ABC"


KINDS = [(0, 1, 0.1), (0.5, 3, 0.1), (0.5, 1, 0.7)]
GRID = [Cell(j, t, w, *kind) for j, t, w, kind in product((3, 1), (30, 150), (9, 0), KINDS)]
PLANNED = [
    Cell(j, t, 0, taste, per_picture, identical, "AC")
    for j, t, taste, per_picture, identical in [
        (3, 60, 0, 1, 0.1),
        (3, 90, 0.25, 3, 0.1),
        (3, 150, 0.25, 1, 0.5),
        (1, 150, 0, 1, 0.1),
        (1, 200, 0.25, 1, 0.1),
        (1, 400, 0.25, 3, 0.5),
    ]
]


@cache
def choices_of(cell: Cell) -> pd.DataFrame:
    """Give a row for each choice, with its `first` and `second` system by number. A tie's `worker` is -1."""
    rows: list[tuple[int, ...]] = []
    pairs = list(combinations(map(NAMES.index, cell.systems), 2))
    is_same = np.random.default_rng(0).permutation(cell.targets) < cell.identical * cell.targets
    for target, pair, slot in product(range(cell.targets), pairs, range(cell.judgments)):
        turn = int((is_same[:target] == is_same[target]).sum()) + slot
        rows.append((target, len(rows) // cell.judgments, *pair[:: -1 if turn % 2 else 1]))
    free = [
        FreeSlot(n, stimulus, target // (1 if cell.workers else cell.per_picture), (first, second))
        for n, (target, stimulus, first, second) in enumerate(rows)
        if not is_same[target]
    ]
    workers, on_a_picture = np.full(len(rows), -1), len(pairs) * cell.judgments * cell.per_picture
    for worker, hand in hands_of(free, BATCH, on_a_picture, returning=cell.workers):
        workers[[slot.id for slot in hand]] = worker
    return pd.DataFrame(rows, columns=["ref_id", "stimulus", "first", "second"]).assign(worker=workers)


def scores_of(random: np.random.Generator, cell: Cell, studies: int) -> Floats:
    """Draw the first system's score in each choice, with a row for each study."""
    target, _, first, second, worker = choices_of(cell).to_numpy().T
    picture, crowd = np.arange(cell.targets) // cell.per_picture, worker.max() + 1
    merit = effect_on(random, TEXT_SD, 3 * studies, picture).reshape(studies, 3, -1) + SYSTEMS[:, None]
    tastes = random.normal(0, cell.taste, (studies, 3, crowd))
    seen = (
        merit[:, first, target]
        - merit[:, second, target]
        + tastes[:, first, worker]
        - tastes[:, second, worker]
    )
    seen = random.normal(seen + random.normal(LEANING, LEANING_SD, (studies, crowd))[:, worker], NOISE_SD)
    return np.where((worker < 0) | (np.abs(seen) < TIE_WITHIN), TIE, seen > 0)


def rows_of(cell: Cell, scores: Floats) -> pd.DataFrame:
    """Give the rows of `analysis.choices`, with each study's preferences in a column of its number."""
    choices, names = choices_of(cell), np.array(NAMES)
    keys = choices.assign(
        image_id=choices["ref_id"] // cell.per_picture, worker=choices["worker"].mask(lambda w: w < 0)
    )
    sides = [
        keys.assign(system=names[keys[own]], opponent=names[keys[other]], is_first=own == "first")
        for own, other in (("first", "second"), ("second", "first"))
    ]
    values = pd.DataFrame(np.hstack([scores, 1 - scores]).T).rename(columns=str)
    return pd.concat(sides, ignore_index=True).join(values)


def chances(cell: Cell, lead: float) -> tuple[float, float]:
    """Give the chances that the first text wins and that it loses, if its system leads by so much."""
    sd = np.sqrt(2 * TEXT_SD**2 + 2 * cell.taste**2 + LEANING_SD**2 + NOISE_SD**2)
    wins, losses = special.ndtr((np.array([1, -1]) * (lead + LEANING) - TIE_WITHIN) / sd)
    return float(wins), float(losses)


def true_gap(cell: Cell) -> float:
    """Give A's share of wins over C minus C's, in closed form."""
    (a_first, c_second), (c_first, a_second) = (chances(cell, sign * -SYSTEMS[2]) for sign in (1, -1))
    return (1 - cell.identical) * (a_first + a_second - c_first - c_second) / 2


def checks(cell: Cell, studies: int) -> Iterator[tuple[str, bool]]:
    """Yield what is checked, and whether it happened. An undefined interval counts as a miss."""
    rows, gap = (
        rows_of(cell, scores_of(np.random.default_rng(GRID.index(cell)), cell, studies)),
        true_gap(cell),
    )
    measures = [PREFERENCE._replace(column=str(number)) for number in range(studies)]
    for null, real in zip(*(compare_judgments(rows, measures, ["A", other]) for other in "BC"), strict=True):
        yield "false positives", null["p"] < LEVEL
        yield "classical false positives", null["p_classical"] < LEVEL
        yield "difference covered", real["low"] <= gap <= real["high"]
    # The model fits these three exactly, and the strengths have a mean of 0.
    share, strength = (1 - gap) / 2, 2 / 3 * special.logit((1 - gap) / 2)
    first, second = np.sum([chances(cell, a - b) for a, b in zip(*_leads(), strict=True)], axis=0)
    keys = rows[["system", "opponent", "is_first", "ref_id", "image_id", "stimulus", "worker"]]
    for each in measures[::FITTED_ONE_IN]:
        own = keys.assign(preference=rows[each.column])
        found, (low, high) = standings(own, NAMES, LEVEL)["C"], biases(own, LEVEL)["side_bias"]["interval"]
        yield "share covered", found["interval"][0] <= share <= found["interval"][1]
        yield "strength covered", found["strength_interval"][0] <= strength <= found["strength_interval"][1]
        yield "side covered", low <= first / (first + second) <= high


def _leads() -> tuple[Floats, Floats]:
    """Give the merits of the first and the second system, for every pair in both orders."""
    first, second = np.nonzero(~np.eye(len(SYSTEMS), dtype=bool))
    return SYSTEMS[first], SYSTEMS[second]


def rates(cell: Cell, studies: int) -> dict[str, float]:
    found = defaultdict(list)
    for check, happened in checks(cell, studies):
        found[check].append(happened)
    return {check: float(np.mean(each)) for check, each in found.items()}


def powers(cell: Cell, studies: int) -> dict[str, float]:
    """Give the simulated power, and the planner's when it is told how single choices spread and correlate."""
    scores = scores_of(np.random.default_rng(PLANNED.index(cell)), cell, studies)
    measures = [PREFERENCE._replace(column=str(number)) for number in range(studies)]
    found = compare_judgments(rows_of(cell, scores), measures, ["A", "C"])
    planned = assume(
        PREFERENCE.name,
        gap=true_gap(cell),
        judgments=cell.judgments,
        shared=cell.identical,
        targets_per_picture=cell.per_picture,
        **_moments(cell),
    )
    simulated = np.mean([row["p"] < LEVEL and row["difference"] > 0 for row in found])
    return {"simulated power": float(simulated), "planned power": power(planned, cell.targets)}


def _moments(cell: Cell) -> dict[str, float]:
    """Measure the planner's three assumptions on other simulated choices."""
    small = cell._replace(judgments=2, targets=20, per_picture=1, identical=0)
    choices, scores = choices_of(small), scores_of(np.random.default_rng(99), small, 4000)
    of_a = np.where(choices["first"] == 0, scores, 1 - scores)
    together, others = np.corrcoef(of_a.T), ~np.eye(len(choices), dtype=bool)
    alike = {key: np.equal.outer(*[choices[key].to_numpy()] * 2) & others for key in ("stimulus", "worker")}
    return {
        "sd": float(np.sqrt(((of_a - TIE) ** 2).mean())),
        "agreement": float(together[alike["stimulus"]].mean()),
        "consistency": max(0, float(together[alike["worker"]].mean())),
    }


def failures(studies: int = STUDIES) -> list[str]:
    """Print every cell's rates, and name the checks that fail."""
    table = pd.DataFrame(
        [rates(cell, studies) for cell in GRID], pd.MultiIndex.from_frame(pd.DataFrame(GRID))
    )
    fits = ["share covered", "strength covered", "side covered"]
    print(f"\nChoices between systems, in percent of {studies:,} studies a cell")
    print((100 * table.drop(columns=fits)).round(1).to_string())
    print(f"\nOver all cells, in one study of {FITTED_ONE_IN}")
    print((100 * table[fits].mean()).round(1).to_string())
    plans = pd.DataFrame(
        [powers(c, studies) for c in PLANNED], pd.MultiIndex.from_frame(pd.DataFrame(PLANNED))
    )
    print(f"\n{(100 * plans).round(1).to_string()}")
    holds = {
        "false positives of choices": table["false positives"].max() <= MOST_REJECTED,
        "coverage of choices": min(table["difference covered"].min(), *table[fits].mean()) >= LEAST_COVERED,
        "the plan for choices": plans.diff(axis=1).abs().max().max() <= MOST_POWER_MISSED,
    }
    return [name for name, is_held in holds.items() if not is_held]
