"""Any number of several categories. Choosing none of them is an answer that must be given on purpose."""

from typing import Any, Literal, Self

from django.utils.translation import gettext
from pydantic import model_validator

from evalsite.crowd.design import InvalidKey, Label, Text
from evalsite.crowd.errors import invalid
from evalsite.studies.questions.base import PACE, Seconds, Texts
from evalsite.studies.questions.choice.question import WithOptions
from evalsite.studies.simulation.persona import Persona


class Choices(WithOptions):
    type: Literal["choices"]
    none: Text | Literal[""] = ""
    """The label for choosing no option, if it is not the page's own."""
    seconds: Seconds = 6.0

    title = "Several categories"
    labels = PACE | {
        "none": Label("Label for none of them", "Empty: None of these."),
        "options": Label("Options", "One a line. The worker chooses all that apply."),
    }

    @model_validator(mode="after")
    def _none_is_no_option(self) -> Self:
        if (none := self.none or "None of these").casefold() in map(str.casefold, self.options):
            raise InvalidKey(f"workers are always offered {none!r}, so leave it out of the options")
        return self

    def for_worker(self, texts: Texts = ()) -> dict[str, Any]:
        return super().for_worker(texts) | {"none": self.none or gettext("None of these")}

    def accept(self, value: Any, texts: Texts = ()) -> list[int]:
        if not isinstance(value, list) or not all(map(self.is_option, value)) or len(set(value)) < len(value):
            raise invalid(f"The answer to {self.name} must list any of {list(self.values)}, each once.")
        return sorted(value)

    def simulate(self, persona: Persona, fit: float, texts: Texts = ()) -> list[int]:
        """Take the options for faults, of which a text that fits well has few."""
        return [value for value in self.values if persona.random.random() < 0.1 + 0.4 * (1 - fit)]

    def spam(self, place: float) -> list[int]:
        return list(self.values[int(place * (len(self.values) + 1)) :][:1])
