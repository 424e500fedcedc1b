"""Opening a drafted study or game in steps."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from evalsite.corpus.screen_copies import Progress, ScreenCopy, make_all

Opened = TypeVar("Opened", covariant=True)


class Opening(NamedTuple, Generic[Opened]):
    """The opening of a drafted study or game, in steps, so that the slow one holds no lock."""

    copies: dict[int, ScreenCopy]
    """Of the pictures that must be ready first, by their primary keys."""
    finish: Callable[[], Opened]

    def prepare(self, progress: Progress = lambda *_: None) -> None:
        make_all(self.copies.values(), progress)
