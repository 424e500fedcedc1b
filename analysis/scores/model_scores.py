"""Scores that a model gave to each expression: a listener's hits, or whatever was imported.

They are worked out elsewhere and arrive as numbers, so reports treat them as they treat a metric's.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

LISTENER, BOXES, NUMBERS = "listener", "boxes", "numbers"
HIT_IOU = 0.5
PREFIXES = ("listener:", "imported:")
"""How the columns of a study's stimuli begin. No question's name has a colon."""
NOT_PEOPLE = "It is a model's figure, and does not stand in for people's."
RERANKED = "reranked by it"


@dataclass(frozen=True, eq=False)
class ModelScore:
    """Describes such a score, with those attributes of a `Metric` that tables read."""

    title: str
    """The listener's name, or the name that it was imported under."""
    kind: str
    identity: str = ""
    """A digest of all that decides a listener's choices."""
    description: str = ""
    family: Sequence[str] = ()
    """The ids of the listener, and of those that it was built from."""
    seen: Mapping[str, str] = field(default_factory=dict)
    """For each split that it learnt from, a sentence that says so."""
    of_sets = False

    @property
    def name(self) -> str:
        """Its key in the JSON of `score`, which takes one listener at a time."""
        return LISTENER if self.kind == LISTENER else self.title

    @property
    def column(self) -> str:
        """Its column in a study's stimuli, which can have several listeners."""
        return PREFIXES[self.kind != LISTENER] + self.title

    @property
    def label(self) -> str:
        return f"{self.title} ({'model listener' if self.kind == LISTENER else 'imported, automatic'})"

    @property
    def is_share(self) -> bool:
        return self.kind != NUMBERS

    @property
    def range(self) -> tuple[float, float]:
        return (0, 1) if self.is_share else (-math.inf, math.inf)

    @property
    def note(self) -> str:
        share = "the share of a target's expressions for which"
        meaning = {
            LISTENER: f"({self.description}, {self.identity[:12]}) scores {share} it picks the target among "
            "the picture's annotated objects",
            BOXES: f"is {share} an imported box overlaps the target's by an IoU of {HIT_IOU} or more",
            NUMBERS: "is the mean of the scores that were imported for a target's expressions",
        }
        return f"{self.title} {meaning[self.kind]}. {NOT_PEOPLE}"

    def reranked(self, origin: Mapping[str, Any]) -> bool:
        """Tell whether this listener, or a relative of it, chose the texts of a system with this origin."""
        # A replication holds the origin from another lab's file, which may have any form.
        own = origin.get("original", origin)
        theirs = own.get("reranker_family") if isinstance(own, Mapping) else None
        return isinstance(theirs, list) and any(each in theirs for each in self.family)

    def bias_warning(self, systems: Sequence[str]) -> str:
        return (
            f"RERANKED: {self.title}, or a listener related to it, chose the texts of {', '.join(systems)}, "
            "so its score flatters them. Score them with a listener that was trained apart."
        )


class Result(NamedTuple):
    """What a model made of one expression."""

    value: float
    """1 for a hit and 0 for a miss, or the imported number."""
    probability: float | None = None
    """The target's, where a listener has one."""
    unreadable: bool = False


Results = Mapping[str, Mapping[str, Sequence[Result | None]]]
"""By system and ref_id, an entry for each expression. It is None where there is no result."""


def mean_of(results: Iterable[Result | None]) -> float:
    """Average the results that there are. With none, the mean is undefined."""
    values = [each.value for each in results if each]
    return sum(values) / len(values) if values else math.nan


def columns_among(names: Iterable[str]) -> list[str]:
    """Pick the columns of a study's stimuli that hold models' scores."""
    return [name for name in names if name.startswith(PREFIXES)]
