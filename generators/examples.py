"""What a speaker is told of a target. Boxes are `[x, y, width, height]` in the picture's pixels."""

from collections.abc import Callable, Sequence
from typing import IO, NamedTuple


class Thing(NamedTuple):
    category: str
    box: tuple[float, float, float, float]


class Example(NamedTuple):
    id: str
    """Unique in its dataset. With the seed, it decides what a sampler draws."""
    picture: str
    """A name that changes whenever the picture's content does; empty if there is no picture."""
    width: int
    height: int
    target: Thing
    others: Sequence[Thing]
    """The picture's other objects, crowds aside."""
    references: Sequence[str] = ()


OpenPicture = Callable[[str], IO[bytes]]
