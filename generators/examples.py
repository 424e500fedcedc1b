"""What a speaker is told of a target, and what it says. Boxes are `[x, y, width, height]` in pixels."""

from collections.abc import Callable, Mapping, Sequence
from typing import IO, Any, NamedTuple

Box = tuple[float, float, float, float]


class Thing(NamedTuple):
    category: str
    box: Box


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


class Spoken(NamedTuple):
    sets: list[dict[str, list[str]]]
    """For each system, the expressions by example id."""
    origin: Mapping[str, Any] = {}
    """What the systems record that only the work could tell, such as a checkpoint's digest."""
    tallies: Sequence[Mapping[str, Any]] = ()
    """For each system, any counts to keep about this split, such as of refusals."""
    notes: Sequence[str] = ()
    """Sentences for the job's outcome."""


OpenPicture = Callable[[str], IO[bytes]]
