"""What a task tells the planner: its pace, and the measures that a study of it can be sized for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from analysis.tasks import Design

DEALING = ("quorum", "batch", "assignments_per_worker")


class PlannedMeasure(NamedTuple):
    name: str
    words: str
    counted: str
    """A sentence on how a target counts. It may use {judgments} and {quorum}."""
    expected: str
    """A sentence on what is assumed. It may use {sd} and {points}, or {per_judgment} and {after_quorum}."""
    defaults: Mapping[str, Any]
    unused: Sequence[str]
    """Like `defaults`, this names fields of `Assumptions`."""
    hits: bool = False
    """Whether a judgment is a hit or a miss. Otherwise, targets' values are taken to be normal."""
    verdicts: int = 0
    """How many verdicts on a stimulus a quorum decides. Without any, its judgments are averaged."""

    @property
    def is_share(self) -> bool:
        return self.hits or bool(self.verdicts)

    @property
    def is_binary(self) -> bool:
        """Whether each target either succeeds or fails."""
        return self.hits and bool(self.verdicts)


RATING = PlannedMeasure(
    "rating",
    "a rating",
    counted="A target counts with its mean of {judgments} ratings.",
    expected="Single ratings have an SD of {sd:g}.",
    defaults={"gap": 0.2, "agreement": 0.3},
    unused=("rate", "per_judgment"),
)


@dataclass
class TaskPlan:
    design: Design
    measures: ClassVar[Sequence[PlannedMeasure]]
    """The main one first."""
    pace: ClassVar[float]
    """A guess at the seconds that a judgment of the usual design takes, until a pilot says better."""

    @property
    def main(self) -> str:
        """The name of the measure, or the question, that the study is sized for and decided on."""
        return str(self.design.get("measure") or self.measures[0].name)

    def seconds(self) -> float:
        """Give the pace of this design."""
        return self.pace

    def assignment(self) -> dict[str, Any]:
        """Give the fields of `Assumptions` that say how the design deals its work."""
        return {key: self.design[key] for key in DEALING}

    def keys_for(self, assumed: Any) -> dict[str, int]:
        """Give the keys of a design that deals its work as these `Assumptions` say."""
        return {key: getattr(assumed, key) for key in DEALING}
