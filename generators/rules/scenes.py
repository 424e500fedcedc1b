"""What a rule-based speaker chooses from: plain attribute dicts. An unknown attribute is absent."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

Properties = Mapping[str, str]
"""Values by attribute, such as `{"type": "car", "colour": "red"}`. `type` is always there."""


@dataclass(frozen=True)
class Scene:
    target: Properties
    distractors: Sequence[Properties]
    cues: Mapping[str, str] = field(default_factory=dict)
    """For an attribute, something more that may decide whether people mention it."""

    @property
    def attributes(self) -> list[str]:
        return [name for name in self.target if name != "type"]

    def rivals(self, said: Collection[str] = ()) -> list[Properties]:
        """The distractors of the target's type that the attributes said leave standing."""
        return [
            other
            for other in self.distractors
            if not any(self.differs(other, name) for name in ("type", *said))
        ]

    def differs(self, other: Properties, name: str) -> bool:
        return name in other and other[name] != self.target[name]

    def is_unique(self, name: str) -> bool:
        return not self.rivals([name])

    def properties(self, said: Collection[str]) -> dict[str, str]:
        return {name: self.target[name] for name in ("type", *said)}


class Observation(NamedTuple):
    """A scene, and the attributes that each person who described it mentioned."""

    scene: Scene
    mentions: Sequence[Collection[str]]
