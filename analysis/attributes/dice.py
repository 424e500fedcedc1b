"""How closely systems choose what people choose to say, beside two yardsticks.

There are three measures, which differ in what a property is:

- `mention`: Kazemzadeh's. A property is an attribute's name, and leaving one out counts as agreeing.
- `names`: Dice's coefficient on attribute names. "Red" agrees with "blue", as both are colours.
- `values`: Dice's coefficient on attribute-value pairs. Only this one asks whether the same thing was said.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence, Set
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.attributes import estimates
from analysis.attributes.tagger import ATTRIBUTES, Tags
from analysis.stats.families import holm, holm_levels

Properties = frozenset[tuple[str, str]]
"""Attribute-value pairs, such as ("colour", "red")."""

MEASURES = ("mention", "names", "values")
PAPER_ATTRIBUTES = ("type", "colour", "size", "location")
BASELINE = "type only (baseline)"
PEOPLE = "people (each other)"


class DiceTarget(NamedTuple):
    picture: Hashable
    type: str
    """What the baseline says."""
    references: Sequence[Properties]


class DiceResult(NamedTuple):
    scores: pd.DataFrame
    """system, measure, n (targets), estimate, low, high."""
    comparisons: pd.DataFrame
    """a, b, measure, n, difference (a minus b), low, high, p, p_holm."""


def properties(tags: Tags) -> Properties:
    """List the attribute-value pairs. Values are the words as said, so "guy" differs from "man"."""
    return frozenset((name, word) for name in ATTRIBUTES for word in tags.words(name))


def set_dice(a: Set[Hashable], b: Set[Hashable]) -> float:
    """Give Dice's coefficient: twice the shared members over all members. Two empty sets agree."""
    return 2 * len(a & b) / (len(a) + len(b)) if a or b else 1.0


def mention_dice(a: Set[str], b: Set[str], attributes: Collection[str]) -> float:
    """Give Kazemzadeh's measure: the share of `attributes` that both mention or both leave out."""
    if not attributes:
        raise ValueError("Agreement needs at least one attribute.")
    return sum((name in a) == (name in b) for name in attributes) / len(attributes)


def by_target(
    targets: Sequence[DiceTarget],
    systems: Mapping[str, Sequence[Sequence[Properties]]],
    attributes: Collection[str] = PAPER_ATTRIBUTES,
) -> dict[str, NDArray[np.float64]]:
    """Score the systems, the baseline and people: a row for each target, and a column for each measure."""
    if reserved := {BASELINE, PEOPLE} & set(systems):
        raise ValueError(f"A system cannot be called {reserved.pop()!r}.")
    names = tuple(attributes)
    everyone = {**systems, BASELINE: [[frozenset({("type", target.type)})] for target in targets]}
    items = {
        system: _stack([_against(runs, t.references, names) for runs, t in zip(said, targets, strict=True)])
        for system, said in everyone.items()
    }
    return items | {PEOPLE: _stack([_among(target.references, names) for target in targets])}


def compare(
    targets: Sequence[DiceTarget],
    systems: Mapping[str, Sequence[Sequence[Properties]]],
    attributes: Collection[str] = PAPER_ATTRIBUTES,
) -> DiceResult:
    """Score systems against people. Each gives, for each target in order, what it said in each run.

    A target's score is the mean over every run and every reference, never the best match. People are scored
    on the targets with two references or more. `attributes` is for `mention` alone. Each pair of systems, the
    baseline among them, gets a paired test, with Holm's correction within a measure.
    """
    items = by_target(targets, systems, attributes)
    people = items.pop(PEOPLE)
    pictures = pd.factorize(pd.Series([target.picture for target in targets], dtype=object))[0]
    scores = pd.DataFrame(
        [
            (system, measure, *estimates.mean(values[:, at], pictures)[:4])
            for at, measure in enumerate(MEASURES)
            for system, values in (items | {PEOPLE: people}).items()
        ],
        columns=["system", "measure", "n", "estimate", "low", "high"],
    )
    scores[["low", "high"]] = scores[["low", "high"]].clip(0, 1)
    tests = pd.DataFrame(
        [
            row
            for at, measure in enumerate(MEASURES)
            for row in _family({system: values[:, at] for system, values in items.items()}, measure, pictures)
        ],
        columns=["a", "b", "measure", "n", "difference", "low", "high", "p", "p_holm"],
    )
    tests[["low", "high"]] = tests[["low", "high"]].clip(-1, 1)
    return DiceResult(scores, tests)


def _family(
    items: Mapping[str, NDArray[np.float64]], measure: str, pictures: NDArray[np.intp]
) -> list[tuple[object, ...]]:
    """Test every pair on one measure, with Holm's correction of both p and the interval."""
    gaps = {(a, b): items[a] - items[b] for a, b in combinations(items, 2)}
    p = [estimates.mean(gap, pictures).p for gap in gaps.values()]
    return [
        (*pair, measure, *estimates.mean(gap, pictures, level), corrected)
        for (pair, gap), level, corrected in zip(gaps.items(), holm_levels(p), holm(p), strict=True)
    ]


def _stack(rows: Sequence[Sequence[float]]) -> NDArray[np.float64]:
    return np.array(rows, dtype=float).reshape(-1, len(MEASURES))


@lru_cache(maxsize=2**14)
def _pair(a: Properties, b: Properties, attributes: tuple[str, ...]) -> tuple[float, float, float]:
    first, second = {name for name, _ in a}, {name for name, _ in b}
    return mention_dice(first, second, attributes), set_dice(first, second), set_dice(a, b)


def _average(pairs: Sequence[tuple[int, Sequence[float]]]) -> list[float]:
    total = sum(weight for weight, _ in pairs)
    return [
        sum(w * each[at] for w, each in pairs) / total if total else np.nan for at in range(len(MEASURES))
    ]


def _against(runs: Sequence[Properties], said: Sequence[Properties], names: tuple[str, ...]) -> list[float]:
    references = Counter(said).items()
    return _average([(m * n, _pair(a, b, names)) for a, m in Counter(runs).items() for b, n in references])


def _among(said: Sequence[Properties], names: tuple[str, ...]) -> list[float]:
    counts = Counter(said).items()
    return _average([(m * (n - (a == b)), _pair(a, b, names)) for a, m in counts for b, n in counts])
