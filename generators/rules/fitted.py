"""Kazemzadeh's proposed improvement: the chance of mentioning an attribute depends on its value."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from random import Random

from generators.rules.incremental import incremental
from generators.rules.scenes import Observation, Scene

PRIOR_WEIGHT = 10
COUNT_BANDS = (1, 2, 3, 5, 8)


class Rates:
    """Shares under ever narrower conditions, each drawn towards the one before, so rare ones do no harm."""

    def __init__(self) -> None:
        self._hits: Counter[tuple[Hashable, ...]] = Counter()
        self._trials: Counter[tuple[Hashable, ...]] = Counter()

    def add(self, conditions: tuple[Hashable, ...], hits: int, trials: int) -> None:
        for end in range(1, len(conditions) + 1):
            self._hits[conditions[:end]] += hits
            self._trials[conditions[:end]] += trials

    def rate(self, conditions: tuple[Hashable, ...]) -> float:
        rate = self._hits[conditions[:1]] / max(1, self._trials[conditions[:1]])
        for end in range(2, len(conditions) + 1):
            key = conditions[:end]
            rate = (self._hits[key] + PRIOR_WEIGHT * rate) / (self._trials[key] + PRIOR_WEIGHT)
        return rate


def count_band(rivals: int) -> int:
    return sum(rivals >= edge for edge in COUNT_BANDS)


def fit_mentions(corpus: Iterable[Observation]) -> Rates:
    rates = Rates()
    for scene, mentions in corpus:
        for name in scene.attributes:
            rates.add(_conditions(scene, name), sum(name in said for said in mentions), len(mentions))
    return rates


def fitted(scene: Scene, rates: Rates, random: Random) -> dict[str, str]:
    """Mention each attribute as often as people do; then, likeliest first, what rules out a distractor."""
    chances = {name: rates.rate(_conditions(scene, name)) for name in sorted(scene.attributes)}
    order: Sequence[str] = sorted(chances, key=lambda name: -chances[name])
    return incremental(scene, order, [name for name in order if random.random() < chances[name]])


def _conditions(scene: Scene, name: str) -> tuple[Hashable, ...]:
    band, value = count_band(len(scene.rivals())), scene.target[name]
    return name, scene.is_unique(name), band, value, scene.cues.get(name), scene.target["type"]
