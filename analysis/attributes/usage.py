"""How often things are said. Each frame has panel, level, system, count, n, estimate, low and high."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from analysis.attributes import estimates
from analysis.attributes.tagger import ATTRIBUTES

COMMONEST = 10
PLACES = 7
# Odd, or everything that spans the picture would fall on a border between cells.
CELLS = 13
ANY = "(any expression)"
_COUNTS = {"1": 1, "2": 2, "3": 3, "4": 4, "5": 5, "6-7": 7, "8-10": 10, "11 or more": np.inf}
_AREAS = {"up to 2%": 0.02, "2-5%": 0.05, "5-10%": 0.1, "10-20%": 0.2, "20-40%": 0.4, "40-60%": 0.6}
_AREAS |= {"60-80%": 0.8, "over 80%": 1.0}

Question = tuple[str, str, Any, Any]
"""Panel, level, which expressions are asked about, and which of them count."""


def _shares(said: pd.DataFrame, questions: Iterable[Question]) -> pd.DataFrame:
    theirs = {system: (said["system"] == system).to_numpy() for system in said["system"].unique()}
    pictures, rows = said["picture"].to_numpy(), []
    for panel, level, among, counts in questions:
        for system, own in theirs.items():
            asked = own & np.asarray(among)
            answers = np.asarray(counts)[asked]
            rows.append((panel, level, system, answers.sum(), *estimates.share(answers, pictures[asked])[:4]))
    return pd.DataFrame(rows, columns=["panel", "level", "system", "count", "n", "estimate", "low", "high"])


def attributes(said: pd.DataFrame) -> pd.DataFrame:
    return _shares(said, (("", name, True, said[name]) for name in ATTRIBUTES))


def _commonest(said: pd.DataFrame, attribute: str, most: int) -> Iterator[tuple[str, Any]]:
    """Yield words, with the expressions that have each. Speakers weigh alike, so a pet word shows."""
    words = [tags.words(attribute) for tags in said["tags"]]
    totals = said.groupby("system")[attribute].sum().to_dict()
    weights: dict[str, float] = {}
    pairs = Counter((system, word) for system, its in zip(said["system"], words, strict=True) for word in its)
    for (system, word), count in pairs.items():
        weights[word] = weights.get(word, 0) + count / totals[system]
    for word in sorted(weights, key=lambda word: (-weights[word], word))[:most]:
        yield word, np.array([word in its for its in words])


def words(said: pd.DataFrame) -> pd.DataFrame:
    found = ((name, *each) for name in ATTRIBUTES for each in _commonest(said, name, COMMONEST))
    return _shares(said, ((name, word, said[name], has) for name, word, has in found))


def _binned(said: pd.DataFrame, column: str, tops: dict[str, float], attribute: str) -> pd.DataFrame:
    bins = pd.cut(said[column], [-1, *tops.values()], labels=list(tops))
    return _shares(said, (("", level, bins == level, said[attribute]) for level in tops))


def number_by_count(said: pd.DataFrame) -> pd.DataFrame:
    return _binned(said, "same_type", _COUNTS, "number")


def size_by_area(said: pd.DataFrame) -> pd.DataFrame:
    return _binned(said, "area", _AREAS, "size")


def together(said: pd.DataFrame) -> pd.DataFrame:
    """Count pairs of attributes. `chance` is the share that would have both if they were independent."""
    pairs = list(combinations(ATTRIBUTES[1:], 2))
    rates = said.groupby("system", sort=False)[list(ATTRIBUTES)].mean()
    data = _shares(said, (("", f"{a} + {b}", True, said[a] & said[b]) for a, b in pairs))
    return data.assign(chance=np.concatenate([rates[a] * rates[b] for a, b in pairs]))


def by_person(said: pd.DataFrame) -> pd.DataFrame:
    things = said["category"].notna() & ~said["is_person"]
    groups = {
        "all non-human targets": things,
        "with a person in the picture": things & said["near_person"],
        "with a person, and a landmark said": things & said["near_person"] & said["landmark"],
    }
    return _shares(said, (("", level, among, said["by_person"]) for level, among in groups.items()))


def positions(said: pd.DataFrame) -> pd.DataFrame:
    """Give the mean centre of the targets of each location word, and their counts on a grid as `cells`."""
    rows = []
    places = said[["system", "picture", "x", "y"]]
    for word, has in [(ANY, True), *_commonest(said, "location", PLACES)]:
        for system in said["system"].unique():
            some = places[(places["system"] == system) & has]
            x, y = (np.clip(estimates.mean(some[axis], some["picture"])[1:4], 0, 1) for axis in "xy")
            cells = np.histogram2d(some["y"], some["x"], CELLS, [(0, 1), (0, 1)])[0]
            rows.append((word, system, len(some), *x, *y, cells))
    return pd.DataFrame(
        rows, columns=["word", "system", "n", "x", "x_low", "x_high", "y", "y_low", "y_high", "cells"]
    )
