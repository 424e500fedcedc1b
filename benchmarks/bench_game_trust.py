"""Do a game's tests keep their level, and do its 95% intervals cover?

Hits and log times are sums of normal effects: of the picture, the target, the system's text for it, the
listener, and noise. Unlike workers, listeners stay for as long as they like, so a few do much. Systems A and
B are equally good, and C is worse and slower. The truth comes from half a million targets.

Usage: python -m benchmarks.bench_game_trust [GAMES_PER_CELL]
"""

import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import product

import numpy as np
import pandas as pd

from analysis.games.systems import compare_systems
from benchmarks.bench_trust import holds
from benchmarks.simulated_studies import JUDGMENTS, NAMES, SYSTEMS, TEXT_SD, WORKER_SD, Floats, Ids

GAMES = 1000
STAYS = {"short": 6, "long": 40}
"""The median number of systems' expressions that a listener hears."""
SCENE_SD, TARGETS_A_PICTURE, LIMIT = 0.5, 2, 60


def seating(random: np.random.Generator, targets: int, stay: int) -> Ids:
    """A listener meets a target once, and gets the system that they have heard least."""
    listeners = np.full((len(NAMES), targets, JUDGMENTS), -1)
    filled, listener = np.zeros((len(NAMES), targets), dtype=int), 0
    while filled.min() < JUDGMENTS:
        heard, new = random.random(len(NAMES)), np.ones(targets, dtype=bool)
        for _ in range(round(random.lognormal(np.log(stay), 1))):
            free = (filled < JUDGMENTS) & new
            if not free.any():
                break
            system = np.where(free.any(1), heard, np.inf).argmin()
            target = free[system].argmax()
            listeners[system, target, filled[system, target]] = listener
            filled[system, target] += 1
            heard[system] += 1
            new[target] = False
        listener += 1
    return listeners


def play(random: np.random.Generator, listeners: Ids) -> tuple[Floats, Floats]:
    """Each judgment's ease, which is a hit above 0, and its seconds."""
    systems, targets, _ = listeners.shape
    scene = random.normal(0, SCENE_SD, targets // TARGETS_A_PICTURE).repeat(TARGETS_A_PICTURE)
    merit = SYSTEMS[:, None] + random.normal(scene, SCENE_SD) + random.normal(0, TEXT_SD, (systems, targets))
    skill, pace = random.normal(0, [[WORKER_SD], [0.35]], (2, listeners.max() + 1))[:, listeners]
    ease = random.normal(0.8 + merit[..., None] + skill, 1)
    return ease, random.lognormal(np.log(4) - 0.3 * merit[..., None] + pace, 0.4)


@cache
def truth() -> dict[str, float]:
    everyone_new = np.arange(len(NAMES) * 500_000 * JUDGMENTS).reshape(len(NAMES), -1, JUDGMENTS)
    ease, seconds = play(np.random.default_rng(0), everyone_new)
    success = ((ease > 0) & (seconds < LIMIT)).mean((1, 2))
    a, _, c = (each[each < LIMIT] for each in seconds)
    return {
        "interval": success[0],
        "seconds_interval": float(np.median(a)),
        "click_success": success[0] - success[2],
        "seconds_to_click": a.mean() - c.mean(),
    }


def checks(random: np.random.Generator, listeners: Ids) -> Iterator[tuple[str, bool]]:
    ease, seconds = (each.ravel() for each in play(random, listeners))
    system, target, _ = (axis.ravel() for axis in np.indices(listeners.shape))
    rounds = pd.DataFrame(
        {"system": np.array(NAMES)[system], "ann_id": target, "image_id": target // TARGETS_A_PICTURE}
        | {"listener": listeners.ravel(), "seconds_to_answer": seconds.clip(max=LIMIT)}
        | {"outcome": np.select([seconds >= LIMIT, ease > 0], ["timeout", "success"], "miss")}
        | {"click_x": np.where(seconds < LIMIT, 1, np.nan)}
    )
    found = compare_systems(rounds, NAMES)
    for key, label in (("interval", "click success"), ("seconds_interval", "median seconds")):
        low, high = found["systems"]["A"][key]
        yield f"covers: {label}", low <= truth()[key] <= high
    for row in found["comparisons"]:
        label = row["measure"].replace("_", " ")
        if row["b"] == "B":
            yield f"rejects: {label}", row["p"] < 0.05
        elif row["a"] == "A":
            yield f"covers: difference in {label}", row["low"] <= truth()[row["measure"]] <= row["high"]


def rates(job: tuple[int, int, int]) -> dict[str, float]:
    targets, stay, games = job
    random = np.random.default_rng([targets, stay])
    counts: Counter[str] = Counter()
    for _ in range(games):
        counts.update({name: int(held) for name, held in checks(random, seating(random, targets, stay))})
    return {name: count / games for name, count in counts.items()}


def main() -> None:
    games = int(sys.argv[1]) if sys.argv[1:] else GAMES
    cells = list(product((24, 100), STAYS))
    with ProcessPoolExecutor(2) as pool:
        found = pool.map(rates, [(targets, STAYS[stay], games) for targets, stay in cells])
        table = pd.DataFrame(found, index=[f"{targets} {stay}" for targets, stay in cells]).T.sort_index()
    print(f"Percent of {games:,} games\n{(100 * table).round(1).to_string()}")
    failed = [str(name) for name, row in table.iterrows() if not holds(str(name), list(row))]
    sys.exit(f"Failed: {'; '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
