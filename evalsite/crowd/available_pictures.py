"""Drawing from a dataset of whose pictures only some may be held."""

from collections.abc import Callable
from contextlib import suppress
from typing import Protocol, TypeVar

from evalsite.corpus.models import Dataset
from evalsite.errors import InputError


class Showing(Protocol):
    @property
    def pictures(self) -> set[int]: ...


Draw = TypeVar("Draw", bound=Showing)


def draw_from_held(dataset: Dataset, draw: Callable[[bool], Draw]) -> Draw:
    """Once the pictures of the whole dataset's draw are held, it makes no difference that others are not.

    `draw` is told whether to keep to those that are held.
    """
    if absent := set(dataset.pictures.filter(file="").values_list("pk", flat=True)):
        with suppress(InputError):
            if absent.isdisjoint((whole := draw(False)).pictures):
                return whole
    return draw(True)
