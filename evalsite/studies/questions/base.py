"""What a task asks of a type of question."""

from abc import abstractmethod
from typing import Any, ClassVar

from pydantic import Field

from evalsite.crowd.design import Labels, Strict, Text
from evalsite.studies.simulation.persona import Persona


class Question(Strict):
    name: str = Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")
    text: Text
    type: str

    labels: ClassVar[Labels] = {}
    """The console's labels for the type's own keys."""

    @staticmethod
    def from_form(keys: dict[str, Any]) -> dict[str, Any]:
        """Turn what the console's form sent into the keys of a study file."""
        return keys

    def for_worker(self) -> dict[str, Any]:
        """Give what the type's script is told."""
        return {"name": self.name, "text": self.text, "type": self.type}

    @abstractmethod
    def accept(self, value: Any) -> Any:
        """Give the answer as it is to be stored, or raise `Refusal`."""

    @abstractmethod
    def simulate(self, persona: Persona, fit: float) -> Any:
        """Answer as an honest worker might, for a text that fits its target so well, from 0 to 1."""

    @abstractmethod
    def spam(self, place: float) -> Any:
        """Answer without reading, with what is so far along the choices, from 0 to under 1."""
