"""Who wrote which text of a stimulus, and in which order a worker meets its sides.

Most stimuli have one side: texts that all its `systems` wrote. One that sets systems side by side has a text
for each side, and its `systems` is then a list of names for each.
"""

import secrets
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from evalsite.crowd.seeded_order import lot

Systems = list[Any]
"""A stimulus's `systems`, in either form."""


class Side(NamedTuple):
    texts: tuple[str, ...]
    systems: list[str]


def sides_of(texts: Sequence[str], systems: Systems) -> list[Side]:
    if systems and isinstance(systems[0], list):
        return [Side((text,), own) for text, own in zip(texts, systems, strict=True)]
    return [Side(tuple(texts), systems)]


def writers_of(texts: Sequence[str], systems: Systems) -> Iterator[tuple[str, list[str]]]:
    """Yield each text with the systems that wrote it."""
    return ((text, side.systems) for side in sides_of(texts, systems) for text in side.texts)


def renamed(systems: Systems, name_of: Callable[[str], str]) -> Systems:
    return [renamed(each, name_of) if isinstance(each, list) else name_of(each) for each in systems]


def kind_of(systems: Systems, turn: int) -> str:
    """Name the systems in the order of this turn. A worker is dealt even shares of such kinds."""
    return str(systems[turn:] + systems[:turn])


def turn_of(key: str, stimulus: int | None, sides: int) -> int:
    """Give the side, from 0, that the trial with this key starts with.

    A browser knows the key but not the stimulus's primary key, so it cannot work this out.
    """
    # Changing this would misfile the answer of anyone who has a stimulus on screen during the upgrade.
    return lot("turn", key, stimulus)[0] % sides


def new_key(stimulus: int | None, turn: int, sides: int) -> str:
    """Make a trial's key that has this turn. The order then lasts with the trial, even without its slot."""
    while turn_of(key := secrets.token_hex(16), stimulus, sides) != turn % sides:
        pass
    return key
