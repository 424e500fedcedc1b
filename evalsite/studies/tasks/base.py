from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

from evalsite.studies.design import Design
from evalsite.studies.models import Stimulus, Trial

Answers = Mapping[str, Any]
"""A trial's stored answers, by kind of step."""


class Task(Design):
    """A design together with what its kind of task shows and accepts."""

    @property
    @abstractmethod
    def steps(self) -> tuple[str, ...]:
        """The kinds of step that make one judgment, in order."""

    @property
    @abstractmethod
    def texts_shown(self) -> int:
        """How many of a system's expressions make a stimulus."""

    @abstractmethod
    def show(self, kind: str, trial: Trial, answers: Answers | None = None) -> dict[str, Any]:
        """What a step tells the browser besides the picture. Nothing else may reach it."""

    @abstractmethod
    def accept(self, kind: str, trial: Trial, answer: dict[str, Any]) -> dict[str, Any]:
        """The answer as it is to be stored. Raises `Refusal` if it is not a whole one."""

    @property
    def trials_per_assignment(self) -> int:
        """The most stimuli that a worker meets in one assignment. Only their first has the practice."""
        return self.practice + self.batch + self.checks

    def steps_of(self, stimulus: Stimulus) -> tuple[str, ...]:
        return (self.steps[0], "feedback") if stimulus.role == Stimulus.Role.PRACTICE else self.steps

    def content(self, kind: str, trial: Trial, answers: Answers) -> dict[str, Any]:
        return (
            self.feedback(trial.stimulus, answers) if kind == "feedback" else self.show(kind, trial, answers)
        )

    @staticmethod
    def progress(position: int, size: int, practice: int) -> dict[str, int]:
        """Practice rounds are counted apart."""
        if position <= practice:
            return {"position": position, "total": min(practice, size), "practice": True}
        return {"position": position - practice, "total": size - practice}

    @abstractmethod
    def marks(self, stimulus: Stimulus, answers: Answers) -> list[bool]:
        """For each text of a check or a practice round, whether the worker got it right."""

    @abstractmethod
    def feedback(self, stimulus: Stimulus, answers: Answers) -> dict[str, Any]:
        """What the browser is told after a practice round."""

    @abstractmethod
    def is_straight(self, answers: Answers) -> bool | None:
        """Whether all questions on one scale got one answer. None if no two share a scale."""

    @property
    @abstractmethod
    def straight_lines_are_careless(self) -> bool:
        """Whether one answer to all of a check's questions contradicts itself."""

    @abstractmethod
    def agreement(self, one: Answers, other: Answers) -> float:
        """How alike two workers' answers to a stimulus are, from 0 to 1."""

    @property
    @abstractmethod
    def enough_checks(self) -> int:
        """How many it takes for the default rules to tell guessing from honest work."""
