"""What a task tells the write-up. The defaults are for a study, whose work is dealt in assignments."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

from analysis.tasks import Design
from analysis.writeup.document import Prose, listed, many


class Criterion(NamedTuple):
    """One thing that was measured, for section 4 of the datasheet."""

    title: str
    scoring: str
    alpha: str = ""
    """The measure whose agreement the report gives, if any."""
    question: str = ""
    points: tuple[str, ...] = ()
    doing: str = ""
    """What evaluators do, where they choose among no points."""


@dataclass
class TaskWording(ABC):
    design: Design
    setting, person, judge, batch = "a study", "worker", "worker", "Each assignment"
    targets = "n"
    """The key under which the report counts a system's targets."""
    agreed_on = "the answers"
    """What the first criterion's alpha is of."""
    absolute_or_relative = "Absolute: one system's output is shown at a time."
    """The datasheet's answer 4.2.2. A task that shows systems side by side is relative."""

    @abstractmethod
    def procedure(self, person: str) -> Prose:
        """Say what a person saw and did."""

    @abstractmethod
    def criteria(self) -> list[Criterion]:
        """List what the task measures, the main one first. Questions add their own."""

    @property
    def has_agreement(self) -> bool:
        """Whether any stimulus is judged more than once."""
        return self.design["judgments"] > 1 or bool(self.design.get("repeated_share"))

    @property
    def quorum(self) -> str:
        return f"at least {self.design['quorum']} of {self.design['judgments']} judgments"

    def draw(self, summary: Any) -> str:
        design, each = self.design, "each of " * (len(self.design["splits"]) > 1)
        start = "For the first wave, we" if summary.get("waves") else "We"
        return (
            f"{start} drew {many(design['targets'], 'target')} at random (seed {design['seed']}) from the "
            f"usable ones of {each}{listed(design['splits'])}, at most {design['targets_per_picture']:,} "
            "from a picture, and used the same targets for every system."
        )

    def further_aims(self) -> list[str]:
        """Say what was done besides evaluating systems, in words that follow "We"."""
        return []

    def collected(self, summary: Any) -> Prose:
        """Say what was gathered besides judgments."""
        return []

    def dealing(self, person: str) -> Prose:
        prose: Prose = [
            f"A stimulus counted once judged by {many(self.design['judgments'], person)}, in assignments "
            f"of up to {self.design['batch']:,}. Systems were not named, their order was random, and no "
            f"{person} met a picture twice."
        ]
        shares = {
            "rated_share": "The questions were asked about {:g}% of the targets, drawn by seed.",
            "repeated_share": "On {:g}% of the targets, drawn by seed, each stimulus got a second judgment, "
            "which counts only for agreement.",
        }
        return prose + [
            words.format(100 * self.design[key]) for key, words in shares.items() if key in self.design
        ]

    def time_limit(self) -> str:
        return (
            "No single judgment had a time limit. The stimuli of an assignment were held for a worker under "
            f"a lease of {self.design['lease_minutes']:g} minutes, and could then go to others."
        )
