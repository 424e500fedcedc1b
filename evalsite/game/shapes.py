"""A target's picture size, outline and verdict. Datasets never change, so these are kept in memory."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from evalsite.corpus.models import Object, Picture
from evalsite.game.models import GameTarget, Round
from evalsite.storage.rows import fetch


@dataclass(frozen=True)
class Shape:
    mask: Any
    box: list[float]
    width: int
    height: int

    # Every command loads the URLs, and with them this module; few of them need NumPy.
    @cached_property
    def outline(self) -> list[list[float]]:
        from analysis.masks import outline_of

        return outline_of(self.mask, self.box, self.width, self.height)

    def covers(self, point: list[float]) -> bool:
        from analysis.masks import covers

        return covers(self.mask, self.box, self.width, self.height, point)


def shape_of(round: Round) -> Shape:
    return _shape(round.key, round.target_id)


@lru_cache(maxsize=2048)
def _shape(round_key: str, target: int) -> Shape:
    [thing] = fetch(Object, "id", fetch(GameTarget, "id", target)[0].object_id)
    [picture] = fetch(Picture, "id", thing.picture_id)
    return Shape(thing.mask, thing.box, picture.width, picture.height)
