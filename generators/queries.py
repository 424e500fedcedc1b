"""What a listener is asked, and what it answers. Nothing in a query tells which object is the target."""

from collections.abc import Sequence
from typing import NamedTuple

from generators.examples import Thing


class Query(NamedTuple):
    text: str
    picture: str
    """A name that changes whenever the picture's content does; empty if there is no picture."""
    width: int
    height: int
    things: Sequence[Thing]
    """The objects to choose from, in an order that says nothing of the target."""


class Choice(NamedTuple):
    chosen: int | None
    """A place in the query's `things`, or None if the listener's reply named none."""
    probabilities: Sequence[float] | None = None
    """One for each of the things, if the listener has them."""
