"""What a task asks of a type of question."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

from pydantic import Field

from evalsite.crowd.design import Label, Labels, Strict, Text
from evalsite.studies.simulation.persona import Persona

Texts = Sequence[str]
"""The descriptions that a question is about. A question about no stimulus has none."""

Seconds = Annotated[float, Field(gt=0, le=600)]
"""A type's key `seconds`, by which the planner and a posting know how long an answer takes."""
PACE: Labels = {"seconds": Label("Seconds to answer", "Your guess, for the planner and the pay.")}


class Question(Strict):
    name: str = Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")
    text: Text
    type: str

    title: ClassVar[str]
    """What the console calls the type."""
    labels: ClassVar[Labels] = {}
    """The console's labels for the type's own keys."""
    needs_one_text: ClassVar[bool] = False
    """Whether it can be asked only about a stimulus with exactly one description."""

    @staticmethod
    def from_form(keys: dict[str, Any]) -> dict[str, Any]:
        """Turn what the console's form sent into the keys of a study file."""
        return keys

    def for_worker(self, texts: Texts = ()) -> dict[str, Any]:
        """Give what the type's script is told."""
        return {"name": self.name, "text": self.text, "type": self.type}

    @abstractmethod
    def accept(self, value: Any, texts: Texts = ()) -> Any:
        """Give the answer as it is to be stored, or raise `Refusal`."""

    @abstractmethod
    def simulate(self, persona: Persona, fit: float, texts: Texts = ()) -> Any:
        """Answer as an honest worker might, for a text that fits its target so well, from 0 to 1."""

    @abstractmethod
    def spam(self, place: float) -> Any:
        """Answer without reading, with what is so far along the choices, from 0 to under 1."""
