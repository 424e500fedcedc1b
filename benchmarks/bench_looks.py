"""What does the cheaper design save, and can a study that stops early be trusted?

Two systems succeed on 75% and 80% of targets by two of three judgments. Each design is sized by the planner,
corrected by a pilot on seeds of its own, and then measured. See docs/measurements/crowd.md.

Usage: python -m benchmarks.bench_looks [STUDIES_PER_CELL [SEED]]
Power is measured on five times so many studies, and coverage on half.
"""

import heapq
import math
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize, special

from analysis.power.assumptions import Assumptions, assume
from analysis.power.designs import both_designs
from analysis.power.effort import effort
from analysis.power.plan import targets_needed
from analysis.stats.families import LEVEL
from analysis.stats.sequential import OWN_LEVEL, boundaries
from analysis.studies.comparisons import compare_judgments
from analysis.studies.measures import by_system
from analysis.studies.ranking import estimate_of
from analysis.studies.stopping import Stopping
from benchmarks.sequential_studies import Ending, Target, as_measures, followed, latent_of, lay_out, spread_of
from benchmarks.simulated_studies import BATCH, CUTS, TARGET_SD, TASTE_SD, TEXT_SD, WORKER_SD, Floats
from evalsite.studies.design import Design

STUDIES, SEED, LAYOUTS, AT_A_TIME = 4000, 2027, 4, 500
PICTURES, SHARED, SUCCESS, POWER = 750, 0.1, (0.80, 0.75), 0.8
MOST_RATIO, MOST_FALSE, LEAST_COVERED = 0.45, 0.06, 0.935
RETURNING, AT_ONCE, PACE_SD = 12, (1, 10, 25, 50), 0.4
OF_STIMULUS = TARGET_SD**2 + TEXT_SD**2


class Cell(NamedTuple):
    targets: int
    judgments: int = 1
    looks: int = 5
    systems: int = 2
    gap: float = 1
    """As a multiple of the one that the study is sized for. The first system leads and the rest are level."""
    taste: float = 0
    returning: int = 0


@cache
def levels_of(gap: float, systems: int) -> Floats:
    """Give the systems' effects, which at a `gap` of 1 yield the rates of `SUCCESS`."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)

    def missed(levels: Floats) -> Floats:
        effects = np.append(levels, levels.mean())[:, None] + math.sqrt(OF_STIMULUS) * nodes
        hit = special.ndtr(effects / math.sqrt(spread_of(0) ** 2 - OF_STIMULUS))
        success = hit**2 * (3 - 2 * hit) @ weights / weights.sum()
        return np.asarray((1 - SHARED) * success[:2] + SHARED * success[2] - SUCCESS)

    better, worse = optimize.fsolve(missed, [1, 1])
    return np.asarray((better + worse) / 2 + gap * (better - worse) / 2 * np.r_[1, -np.ones(systems - 1)])


def truth(cell: Cell, cuts: Floats) -> Floats:
    """Give each system's true mean of an answer that counts the `cuts` which its sum passes."""
    levels = levels_of(cell.gap, cell.systems)
    means = special.ndtr((np.append(levels, levels.mean())[:, None] - cuts) / spread_of(cell.taste)).sum(1)
    return np.asarray((1 - SHARED) * means[:-1] + SHARED * means[-1])


@cache
def layout(cell: Cell, seed: int) -> pd.DataFrame:
    """Deal a study whose targets are spread as thinly over the pictures as they can be."""
    shared = np.random.default_rng(seed).permutation(cell.targets) < SHARED * cell.targets
    names: dict[str, Any] = dict.fromkeys(["name", "task", "dataset", "title", "instructions"], "simulated")
    names |= {"splits": ["all"], "systems": list(map(str, range(cell.systems))), "batch": BATCH, "seed": seed}
    crowding = math.ceil(cell.targets / PICTURES)
    design = Design(**names, judgments=cell.judgments, looks=cell.looks, targets_per_picture=crowding)
    targets = [Target(n, str(n), n % PICTURES, "all", bool(shared[n])) for n in range(cell.targets)]
    return lay_out(design, targets, cell.returning)


def batches(cell: Cell, studies: int, seed: int) -> Iterator[tuple[pd.DataFrame, Floats, list[Ending]]]:
    """Yield studies a few hundred at a time: their layout, their latent sums, and how each ended."""
    random = np.random.default_rng([seed, *(round(10 * each) for each in cell)])
    rule = cell.judgments // 2 + 1, cell.judgments
    for number, start in enumerate(range(0, studies, AT_A_TIME)):
        rows = layout(cell._replace(gap=1, taste=0), LAYOUTS * seed + number % LAYOUTS)
        levels, count = levels_of(cell.gap, cell.systems), min(AT_A_TIME, studies - start)
        latent = latent_of(random, rows, levels, cell.taste, count)
        yield rows, latent, followed(rows, (latent > 0).astype(float), boundaries(cell.looks), rule)


def hands_begun(random: np.random.Generator, rows: pd.DataFrame, look: int, at_once: int) -> int:
    """Count the hands dealt by the time a look is decided, if a newcomer replaces each who finishes."""
    needed, hands = rows["hand"][rows["part"] <= look].max() + 1, rows["hand"].max() + 1
    seats, decided = [0.0] * at_once, 0.0
    for number, takes in enumerate(random.lognormal(0, PACE_SD, hands)):
        if number < needed:
            decided = max(decided, seats[0] + takes)
        elif seats[0] >= decided:
            return number
        heapq.heapreplace(seats, seats[0] + takes)
    return int(hands)


def spent(cell: Cell, studies: int, seed: int) -> pd.DataFrame:
    """Give each study's ending, and the judgments and assignments that it took with so many at work."""
    random, found = np.random.default_rng(seed), []
    for rows, _, endings in batches(cell, studies, seed):
        slots, costs = rows.drop_duplicates("slot"), {}
        judged = np.bincount(slots["hand"]).cumsum()
        for look in range(1, cell.looks + 1):
            costs[look] = {"read": float(slots["part"].le(look).sum())}
            for at_once in AT_ONCE:
                begun = np.array([hands_begun(random, slots, look, at_once) for _ in range(5)])
                costs[look] |= {f"{at_once} at once": judged[begun - 1].mean()}
                costs[look] |= {f"assignments {at_once}": begun.mean()}
        found += [
            {"won": each.differs[0] and each.gap > 0, "look": each.look, "gap": each.gap} | costs[each.look]
            for each in endings
        ]
    return pd.DataFrame(found)


def to_full_power(power: float) -> float:
    """Give the factor on a study's size that takes this power to `POWER`, as for a normal statistic."""
    z = -special.ndtri(LEVEL / 2)
    return float(((z + special.ndtri(POWER)) / (z + special.ndtri(power))) ** 2)


def sized(assumed: Assumptions, studies: int, seed: int) -> Cell:
    """Size a design by the planner, and correct that by the power of a pilot of so many studies."""
    targets = PICTURES
    # The size decides how many targets share a picture, and that in turn moves the size.
    for _ in range(5):
        crowding = float((np.bincount(np.arange(targets) % PICTURES) ** 2).sum() / targets)
        targets = targets_needed(replace(assumed, targets_per_picture=crowding)) or 0
    cell = Cell(targets, assumed.judgments, assumed.looks)
    power = spent(cell, studies, seed)["won"].mean()
    print(f"{assumed.measure}: the planner asks for {targets:,} targets, which have {power:.1%} power")
    return cell._replace(targets=round(targets * to_full_power(power)))


def share_with_error(found: Any) -> str:
    share = np.mean(found)
    return f"{share:.1%} (SE {100 * math.sqrt(share * (1 - share) / len(found)):.1f})"


def saving(studies: int, seed: int) -> tuple[Cell, float]:
    """Print what each design takes, and give the cheaper one with its ratio of judgments at equal power."""
    total = spread_of(0) ** 2
    crowd = {"agreement": OF_STIMULUS / total, "consistency": WORKER_SD**2 / total, "shared": SHARED}
    stated = assume(
        "task_success", rate=sum(SUCCESS) / 2, gap=SUCCESS[0] - SUCCESS[1], practice=2, checks=4, **crowd
    )
    offers = [offer.assumed for offer in both_designs(stated)]
    cells = [sized(assumed, studies // 2, seed + 1) for assumed in offers]
    cheap, usual = results = [spent(cell, studies, seed) for cell in cells]
    for cell, found in zip(cells, results, strict=True):
        print(f"{cell}: power {share_with_error(found['won'])}, {found['1 at once'].mean():,.0f} judgments")
    idle = spent(cells[0]._replace(gap=0), studies // 5, seed)
    table = pd.DataFrame({"with the gap": cheap.mean(), "with none": idle.mean()})
    judgments = table.filter(regex="read|at once", axis=0)
    print("Judgments, and then their ratio to the protocol's", judgments.round(), sep="\n")
    print((judgments / usual["read"].mean()).round(3))
    price, usual_price = (each.cost / each.assignments for each in (effort(a, PICTURES) for a in offers))
    money = table.filter(like="assignments", axis=0) / usual["assignments 1"].mean() * price / usual_price
    print(f"The ratio in money, at {price:.2f} and {usual_price:.2f} an assignment", money.round(3), sep="\n")
    factors = [to_full_power(found["won"].mean()) for found in results]
    ratio = cheap["1 at once"].mean() / usual["read"].mean() * factors[0] / factors[1]
    error = ratio * math.sqrt(2) * (to_full_power(POWER - math.sqrt(POWER * (1 - POWER) / studies)) - 1)
    print(f"Ratio of judgments at exactly {POWER:.0%} power: {ratio:.3f} (SE {error:.3f})")
    wins, true = cheap[cheap["won"]], float(np.ptp(truth(cells[0], np.zeros(1))))
    early = wins["gap"][wins["look"] < cells[0].looks].to_numpy()
    error = early.std() / math.sqrt(len(early))
    print(f"The true gap is {true:.2%}. Early wins say {early.mean():.2%} (SE {error:.2%})", end=" ")
    print(f"and are {len(early) / studies:.0%} of studies. All wins say {wins['gap'].mean():.2%}.")
    print(wins.groupby("look")["gap"].agg(["count", "mean"]).round(4), flush=True)
    return cells[0], float(ratio)


def false_positives(cell: Cell, studies: int, seed: int) -> float:
    found = [each.differs.any() for *_, endings in batches(cell, studies, seed) for each in endings]
    print(f"False positives, {cell}: {share_with_error(found)}", flush=True)
    return float(np.mean(found))


def held(cell: Cell, read: pd.DataFrame, latent: Floats, cuts: Floats, look: int) -> dict[str, list[bool]]:
    """Say whether each of the report's intervals holds the truth, in studies that ended at this look."""
    rows, measures = as_measures(read, np.searchsorted(cuts, latent).astype(float), (0, len(cuts)))
    true, stopping = truth(cell, cuts), Stopping(boundaries(cell.looks), [{}] * look, is_closed=True)
    gaps = compare_judgments(rows, measures, ["0", "1"], stopping=stopping)
    found = {"gap": [row["low"] <= true[0] - true[1] <= row["high"] for row in gaps]}
    for system, own in by_system(rows, [each.column for each in measures], ["0", "1"]).items():
        intervals = (estimate_of(own, measure, level=OWN_LEVEL).interval for measure in measures)
        found[f"system {system}"] = [low <= true[int(system)] <= high for low, high in intervals]
    return found


def coverage(cell: Cell, studies: int, seed: int) -> float:
    """Print how often the intervals hold. The rating is cut from the same sum as the hit, noise and all."""
    found: dict[str, list[bool]] = {}
    for rows, latent, endings in batches(cell, studies, seed):
        ended = np.array([each.look for each in endings])
        for look, (name, cuts) in product(np.unique(ended), [("accuracy", np.zeros(1)), ("rating", CUTS)]):
            is_read = rows["part"].le(look).to_numpy()
            for what, holds in held(
                cell, rows[is_read], latent[ended == look][:, is_read], cuts, look
            ).items():
                found.setdefault(f"{name}, {what}", []).extend(holds)
    print(f"Coverage, {cell}:", *(f"{k}: {share_with_error(v)}" for k, v in found.items()), sep="\n  ")
    return float(min(map(np.mean, found.values())))


def own_coverage_in_theory(seed: int, studies: int = 20_000) -> pd.DataFrame:
    """Give the worst coverage of a normal mean, by its interval's level and its correlation with the gap."""
    random, found = np.random.default_rng(seed), []
    for looks, drift in product((2, 5, 10), np.arange(0, 9, 0.5)):
        rule, steps = boundaries(looks), np.arange(1, looks + 1)
        errors = random.normal(size=(studies, looks)).cumsum(1) / np.sqrt(steps)
        p = 2 * special.ndtr(-np.abs(errors + drift * np.sqrt(steps / looks)))
        ended = ((p < rule.difference) | (p > rule.futility) | (steps == looks)).argmax(1)
        for level, rho in product((LEVEL, OWN_LEVEL), (0.5, 0.71, 0.9, 1)):
            own = rho * errors[np.arange(studies), ended] + random.normal(0, math.sqrt(1 - rho**2), studies)
            found.append((1 - level, rho, np.mean(np.abs(own) < -special.ndtri(level / 2))))
    table = pd.DataFrame(found, columns=["taken at", "correlation", "covers"])
    return table.pivot_table("covers", "taken at", "correlation", aggfunc="min")


def main() -> None:
    studies, seed = [*map(int, sys.argv[1:]), *(STUDIES, SEED)[len(sys.argv) - 1 :]]
    cheap, ratio = saving(5 * studies, seed)
    few = cheap._replace(taste=TASTE_SD, returning=RETURNING)
    crowds = [cheap, cheap._replace(taste=TASTE_SD), few]
    nulls = [crowd._replace(systems=systems, gap=0) for systems, crowd in product((2, 3, 5), crowds)]
    false = max(false_positives(cell, studies, seed) for cell in nulls)
    gaps = [cheap._replace(gap=gap) for gap in (0, 0.5, 1.5, 2)]
    covered = min(coverage(cell, studies // 2, seed) for cell in [*gaps, *crowds])
    print("A normal mean's worst coverage after stopping", own_coverage_in_theory(seed).round(3), sep="\n")
    print(f"Ratio {ratio:.3f}, false positives up to {false:.1%}, coverage from {covered:.1%}")
    if ratio > MOST_RATIO or false > MOST_FALSE or covered < LEAST_COVERED:
        sys.exit(f"Missed a target: {MOST_RATIO}, {MOST_FALSE:.0%} and {LEAST_COVERED:.1%}.")


if __name__ == "__main__":
    main()
