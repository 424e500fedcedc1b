"""A rating on a scale of labelled points, or Yes and No."""

from typing import Any, Literal

from django.utils.translation import gettext, gettext_noop
from pydantic import Field, field_validator

from analysis.messages import Remedy
from evalsite.crowd.design import InvalidKey, Label, Text, refuse_repeats
from evalsite.crowd.errors import invalid
from evalsite.studies.questions.base import Question, Texts
from evalsite.studies.simulation.persona import Persona

AGREE = [
    gettext_noop("Strongly disagree"),
    gettext_noop("Disagree"),
    gettext_noop("Neutral"),
    gettext_noop("Agree"),
    gettext_noop("Strongly agree"),
]
ENDS = [("high", "High, or Yes"), ("low", "Low, or No"), ("neither", "Neither end")]
MOST_POINTS = 9  # one number key each


class Scale(Question):
    # Designs from before there were types have no such key, and must keep their digests.
    type: str = Field(default="scale", exclude=True)
    scale: list[Text] | Literal["yes-no"] = AGREE
    better: Literal["high", "low", "neither"] = "high"

    title = "Scale"
    labels = {
        "better": Label("Better is", choices=ENDS),
        "scale": Label("Answers", "One a line, lowest first, or the one line yes-no."),
    }

    @staticmethod
    def from_form(keys: dict[str, Any]) -> dict[str, Any]:
        return keys | ({"scale": "yes-no"} if keys["scale"] == ["yes-no"] else {})

    @field_validator("scale", mode="before")
    @classmethod
    def _is_a_scale(cls, scale: Any) -> Any:
        if scale == "yes-no":
            return scale
        labelled = isinstance(scale, list) and all(isinstance(s, str) and s.strip() for s in scale)
        if not labelled or not 2 <= len(scale) <= MOST_POINTS:
            wanted = f'give "yes-no", or a list of 2 to {MOST_POINTS} labels'
            raise InvalidKey(wanted, Remedy(" in quotes"), ", lowest first")
        return refuse_repeats(scale)

    @property
    def choices(self) -> dict[int, str]:
        """Labels by stored value, in the order shown."""
        if self.scale == "yes-no":
            return {1: gettext("Yes"), 0: gettext("No")}
        return dict(enumerate(self.scale, start=1))

    def for_worker(self, texts: Texts = ()) -> dict[str, Any]:
        choices = [{"value": value, "label": label} for value, label in self.choices.items()]
        return {"name": self.name, "text": self.text, "choices": choices}

    def accept(self, value: Any, texts: Texts = ()) -> int:
        if type(value) is not int or value not in self.choices:
            raise invalid(f"The answer to {self.name} must be one of {sorted(self.choices)}.")
        return value

    def simulate(self, persona: Persona, fit: float, texts: Texts = ()) -> int:
        values = sorted(self.choices, reverse=self.better == "low")
        usual = 0.5 if self.better == "neither" else 0.1 + 0.7 * fit
        liking = usual + persona.leniency + persona.random.gauss(0, 0.17)
        return values[min(max(int(liking * len(values)), 0), len(values) - 1)]

    def spam(self, place: float) -> int:
        return list(self.choices)[int(place * len(self.choices))]
