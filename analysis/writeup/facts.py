"""What is stored of a study or a game, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from analysis.tasks import wording_of
from analysis.writeup.task import TaskWording


@dataclass(frozen=True)
class Recruitment:
    """One published posting."""

    service: str
    pays: bool
    """Whether the service pays workers. Otherwise, amounts are only what the ledger says is owed."""
    rehearsal: bool
    offer: Mapping[str, Any]
    approved: int
    rejected: int
    undecided: int
    wage: Mapping[str, Decimal] | None
    """The `median` and the `lowest` by the hour, bonuses included."""


@dataclass(frozen=True)
class Facts:
    design: Mapping[str, Any]
    summary: Mapping[str, Any]
    """The report's, under the frozen rule."""
    joined: int
    counted: int
    """Those with a judgment in the comparison of systems."""
    excluded: int
    erased: int
    """Those who withdrew, and had their work erased."""
    withdrew: int
    """Those who withdrew, and left it with us."""
    withdrew_excluded: int
    """Those of them who are also among the `excluded`."""
    silent: int
    """Those who neither answered nor withdrew."""
    rules: Sequence[str]
    """What gets somebody excluded automatically."""
    postings: Sequence[Recruitment]
    origins: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """How each system was made."""

    @property
    def wording(self) -> TaskWording:
        return wording_of(self.design)

    @property
    def waves(self) -> Sequence[Mapping[str, Any]]:
        """What the report says of each wave, if the study was extended."""
        return list(self.summary.get("waves", []))

    @property
    def systems(self) -> list[str]:
        return [name for wave in self.waves for name in wave["new_systems"]] or list(self.design["systems"])

    @property
    def person(self) -> str:
        return "simulated " * bool(self.summary.get("simulated")) + self.wording.person
