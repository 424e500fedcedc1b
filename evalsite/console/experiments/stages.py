"""Grouping an experiment's steps, which may be hundreds, into the few stages that a page shows."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from django.utils.http import urlencode

from evalsite.experiments.progress import STATES
from evalsite.experiments.steps.base import Step

TITLES = {
    "model": "Train models",
    "system": "Generate expressions",
    "draft": "Draft studies and games",
    "results": "Make the tables and figures",
}
WORDS = {state: state for state in STATES} | {"conflict": "in conflict", "missing": "not queued"}
"""What pages call each state of a step."""


class Stage(NamedTuple):
    """The steps of one kind on one dataset."""

    kind: str
    dataset: str
    steps: list[Step]

    @property
    def title(self) -> str:
        return TITLES[self.kind] + f" on {self.dataset}" * bool(self.dataset)

    @property
    def done(self) -> int:
        return sum(step.state == "done" for step in self.steps)

    @property
    def to_do(self) -> list[Step]:
        return [step for step in self.steps if step.state != "done"]

    @property
    def keys_to_do(self) -> list[str]:
        return list(dict.fromkeys(step.key for step in self.to_do if step.key))

    @property
    def seeds_to_do(self) -> list[int]:
        return sorted({step.seed for step in self.to_do if step.seed is not None})

    @property
    def unfinished(self) -> list[tuple[str, str, int]]:
        return tally(self.to_do)

    @property
    def query(self) -> str:
        return urlencode({"kind": self.kind} | ({"dataset": self.dataset} if self.dataset else {}))


def stages_of(steps: Iterable[Step]) -> list[Stage]:
    grouped: dict[tuple[str, str], list[Step]] = {}
    for step in sorted(steps, key=lambda step: list(TITLES).index(step.kind)):
        grouped.setdefault((step.kind, step.dataset), []).append(step)
    return [Stage(*group, own) for group, own in grouped.items()]


def tally(steps: Iterable[Step]) -> list[tuple[str, str, int]]:
    """Give each state that some step is in, with its words and its count."""
    counts = Counter(step.state for step in steps)
    return [(state, words, counts[state]) for state, words in WORDS.items() if counts[state]]
