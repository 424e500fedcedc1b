"""Do the intervals and tests of an experiment's tables hold their level with few seeds?

A run's score of a picture is the picture's level, plus the system's knack for that picture, plus noise, all
skewed as CIDEr is, plus the run's normal luck. Sizes are in units of the error that pictures alone give the
gap between two single runs. Each experiment goes through the tables' own functions.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from tqdm import tqdm

from analysis.scores.ngrams import Floats
from analysis.scores.runs import OverRuns, Runs, sides, summed

DRAWS = 2000
PICTURES = (30, 300)
LUCKS = (0, 1, 3)
"""The standard deviation between a system's runs, apart from what paired runs share."""
GAP = 5
MOST_REJECTIONS = 0.065


class Design(NamedTuple):
    runs: int
    other_runs: int
    """With 1, the other system is imported, and has no luck. With 0, the first system's mean is estimated."""
    paired: bool = False
    other_luck: float = 1
    """The other system's luck, as a share of the first's."""


DESIGNS = {
    **{f"{runs} paired": Design(runs, runs, paired=True) for runs in (2, 3, 5)},
    **{f"{runs} and {runs}": Design(runs, runs) for runs in (2, 3, 5)},
    "2 and 5 steadier": Design(2, 5, other_luck=0.25),
    "3 and imported": Design(3, 1, other_luck=0),
    **{f"mean of {runs}": Design(runs, 0) for runs in (2, 3, 5)},
}


def skewed(random: np.random.Generator, *shape: int) -> Floats:
    """Draw numbers with a mean of 0, a standard deviation of 1 and a long upper tail."""
    return np.asarray((random.gamma(2, size=shape) - 2) / np.sqrt(2))


def drawn(random: np.random.Generator, levels: Floats, runs: int, luck: Floats) -> list[Runs]:
    """Give a system's runs in every experiment. Its true mean is 0."""
    pictures = levels.shape[-1]
    own = (skewed(random, DRAWS, 1, pictures) + skewed(random, DRAWS, runs, pictures)) / 2
    scores = (levels + own) * np.sqrt(pictures) + luck
    without = (scores.sum(axis=2, keepdims=True) - scores) / (pictures - 1)
    return list(map(Runs, scores.mean(axis=2), without))


def experiments(design: Design, pictures: int, luck: float) -> list[OverRuns]:
    random = np.random.default_rng([design.runs, design.other_runs, design.paired, pictures, int(luck)])
    levels = skewed(random, DRAWS, 1, pictures)
    shared = 3 * random.normal(size=(DRAWS, design.runs, 1)) if design.paired else 0
    first = drawn(random, levels, design.runs, shared + luck * random.normal(size=(DRAWS, design.runs, 1)))
    if not design.other_runs:
        return [summed([each]) for each in first]
    own = luck * design.other_luck * random.normal(size=(DRAWS, design.other_runs, 1))
    second = drawn(random, levels, design.other_runs, shared + own)
    return [summed(sides(a, b, paired=design.paired)) for a, b in zip(first, second, strict=True)]


def rates(found: list[OverRuns]) -> dict[str, float]:
    """Count misses of the true 0. A true gap only shifts an interval, so the same draws give the power."""
    ours, alone = np.array([(each.interval(), each.of_pictures.interval()) for each in found]).transpose(
        1, 2, 0
    )
    return {
        "rejected": float(np.mean((ours[0] > 0) | (ours[1] < 0))),
        "rejected, seeds ignored": float(np.mean((alone[0] > 0) | (alone[1] < 0))),
        "power": float(np.mean(ours[0] + GAP > 0)),
        "power, seeds ignored": float(np.mean(alone[0] + GAP > 0)),
    }


def main() -> None:
    cells = tqdm(list(product(DESIGNS, LUCKS, PICTURES)), disable=None)
    rows = {(name, luck, n): rates(experiments(DESIGNS[name], n, luck)) for name, luck, n in cells}
    table = pd.DataFrame(rows).T.rename_axis(["runs", "luck", "pictures"])
    table.insert(1, "covered", 1 - table["rejected"])
    print(table.to_string(float_format="{:.1%}".format))
    if table["rejected"].max() > MOST_REJECTIONS:
        raise SystemExit("A test rejects a true null too often.")


if __name__ == "__main__":
    main()
