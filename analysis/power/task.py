"""What a task tells the planner: its pace, and the measures that a study of it can be sized for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from analysis.tasks import Design, results_of

DEALING = ("quorum", "batch", "assignments_per_worker")
PORTIONS = ("targets_per_picture", "looks", "rated_share", "repeated_share")
"""Keys that are named alike in a study's design and in `Assumptions`, and that a game does not have."""
SCALE_SECONDS = 3
"""The pace of a question with no `seconds` of its own. Together, such take `rating_pace` at least."""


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
    choices: bool = False
    """Whether a judgment chooses between the two systems. A gap is then one's share minus the other's."""

    @property
    def is_share(self) -> bool:
        return self.hits or self.choices or bool(self.verdicts)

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


class Protocol(NamedTuple):
    """A way to run a task that costs less than its usual design. The console offers it as a preset."""

    title: str
    summary: str
    keys: Mapping[str, Any]
    """Of a study file. They are fields of `Assumptions` too."""
    gives_up: Sequence[str]
    """Sentences on what the usual design gives and this one does not."""


@dataclass
class TaskPlan:
    design: Design
    measures: ClassVar[Sequence[PlannedMeasure]]
    """The main one first."""
    pace: ClassVar[float]
    """A guess at the seconds that a judgment of the usual design takes, until a pilot says better."""
    rating_pace: ClassVar[float] = 0
    """The part of `pace` that goes on the design's `questions`."""
    cheaper: ClassVar[Protocol | None] = None

    @property
    def main(self) -> str:
        """The name of the measure, or the question, that the study is sized for and decided on."""
        return str(self.design.get("measure") or self.measures[0].name)

    def has_measure(self, name: str) -> bool:
        """Say whether the task measures this itself, and not by a question."""
        return name != RATING.name and any(each.name == name for each in self.measures)

    def choices(self) -> list[str]:
        """Name all that can be the main measure: the task's own, and the questions that have a mean."""
        own = [each.name for each in self.measures if self.has_measure(each.name)]
        return own + [each.name for each in results_of(self.design).rated]

    def sized_for(self) -> dict[str, Any]:
        """Give the fields of `Assumptions` that describe the main measure."""
        if self.has_measure(self.main):
            return {"measure": self.main}
        low, high = self._scale()
        # This is the usual SD of 1 for five points, and the largest possible for yes or no.
        return {"measure": RATING.name, "sd": max(0.5, (high - low) / 4)}

    def points(self) -> int:
        """Give the factor from a gap in the main measure to the points that `detect` counts."""
        return 100 if self.has_measure(self.main) or self._scale() == (0, 1) else 1

    def widest_gap(self) -> int:
        """Give the gap, in those points, between the two ends of the main measure's scale."""
        low, high = (0, 1) if self.has_measure(self.main) else self._scale()
        return (high - low) * self.points()

    def _scale(self) -> tuple[int, int]:
        return next(each.scale for each in results_of(self.design).rated if each.name == self.main)

    def seconds(self) -> float:
        """Give the mean pace of this design. Some workers meet more rated stimuli than others."""
        paces = [dict(each).get("seconds") for each in self.design.get("questions", ())]
        untimed = max(self.rating_pace, SCALE_SECONDS * paces.count(None)) if None in paces else 0
        asking = untimed + sum(filter(None, paces))
        return float(self.pace_with(0) + self.design.get("rated_share", 1) * asking)

    def pace_with(self, rated_share: float) -> float:
        return self.pace - (1 - rated_share) * self.rating_pace

    def assignment(self) -> dict[str, Any]:
        """Give the fields of `Assumptions` that say how the design deals its work."""
        return {key: self.design[key] for key in DEALING}

    def keys_for(self, assumed: Any) -> dict[str, Any]:
        """Give the keys of a design that deals its work as these `Assumptions` say."""
        return {key: getattr(assumed, key) for key in (*DEALING, *PORTIONS)}
