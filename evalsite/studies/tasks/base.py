from abc import abstractmethod
from typing import Any

from evalsite.studies.design import Design
from evalsite.studies.models import Trial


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
    def show(self, kind: str, trial: Trial) -> dict[str, Any]:
        """What a step tells the browser besides the picture. Nothing else may reach it."""

    @abstractmethod
    def accept(self, kind: str, trial: Trial, answer: dict[str, Any]) -> dict[str, Any]:
        """The answer as it is to be stored. Raises `Refusal` if it is not a whole one."""
