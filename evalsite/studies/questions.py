"""What workers are asked to rate, and on which scales."""

from typing import Any, Literal

from pydantic import Field, field_validator

from evalsite.crowd.design import Strict, Text, refuse_repeats

AGREE = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
MOST_POINTS = 9  # one number key each


class Question(Strict):
    name: str = Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")
    text: Text
    scale: list[Text] | Literal["yes-no"] = AGREE
    better: Literal["high", "low"] = "high"

    @field_validator("scale", mode="before")
    @classmethod
    def _is_a_scale(cls, scale: Any) -> Any:
        if scale == "yes-no":
            return scale
        labelled = isinstance(scale, list) and all(isinstance(s, str) and s.strip() for s in scale)
        if not labelled or not 2 <= len(scale) <= MOST_POINTS:
            raise ValueError(f'give "yes-no", or a list of 2 to {MOST_POINTS} labels in quotes, lowest first')
        refuse_repeats(scale)
        return scale

    @property
    def choices(self) -> dict[int, str]:
        """Labels by stored value, in the order shown."""
        return {1: "Yes", 0: "No"} if self.scale == "yes-no" else dict(enumerate(self.scale, start=1))

    def for_worker(self) -> dict[str, Any]:
        choices = [{"value": value, "label": label} for value, label in self.choices.items()]
        return {"name": self.name, "text": self.text, "choices": choices}

    def accepts(self, value: Any) -> bool:
        return type(value) is int and value in self.choices
