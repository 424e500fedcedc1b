"""One of several categories."""

from typing import Any, Literal

from pydantic import Field, field_validator

from evalsite.crowd.design import InvalidKey, Label, Text, refuse_repeats
from evalsite.crowd.errors import invalid
from evalsite.studies.questions.base import PACE, Question, Seconds, Texts
from evalsite.studies.simulation.persona import Persona

MOST_OPTIONS = 30


class WithOptions(Question):
    """A question about categories. An answer names an option by its place, from 1."""

    options: list[Text] = Field(default=[], validate_default=True)

    @field_validator("options")
    @classmethod
    def _are_several(cls, options: list[str]) -> list[str]:
        if not 2 <= len(options) <= MOST_OPTIONS:
            raise InvalidKey(f"give 2 to {MOST_OPTIONS} options")
        if any("\n" in option for option in options):
            raise InvalidKey("an option must be one line")
        return refuse_repeats(options)

    @property
    def values(self) -> range:
        return range(1, len(self.options) + 1)

    def is_option(self, value: Any) -> bool:
        return type(value) is int and value in self.values

    def for_worker(self, texts: Texts = ()) -> dict[str, Any]:
        choices = [{"value": value, "label": label} for value, label in enumerate(self.options, start=1)]
        return super().for_worker(texts) | {"choices": choices}


class Choice(WithOptions):
    type: Literal["choice"]
    seconds: Seconds = 4.0

    title = "One category"
    labels = PACE | {"options": Label("Options", "One a line. The worker chooses one.")}

    def accept(self, value: Any, texts: Texts = ()) -> int:
        if not self.is_option(value):
            raise invalid(f"The answer to {self.name} must be one of {list(self.values)}.")
        return int(value)

    def simulate(self, persona: Persona, fit: float, texts: Texts = ()) -> int:
        """Choose the first option the more often, the better the text fits."""
        return 1 if persona.random.random() < 0.8 * fit else persona.random.choice(self.values)

    def spam(self, place: float) -> int:
        return self.values[int(place * len(self.values))]
