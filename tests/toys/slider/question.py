"""The site's half of a toy type of question: the worker sets a slider."""

from typing import Literal

from evalsite.crowd.design import Label
from evalsite.crowd.errors import invalid
from evalsite.studies.questions.base import PACE, Question, Seconds


class Slider(Question):
    type: Literal["slider"]
    most: int = 100
    seconds: Seconds = 5.0

    title = "Slider"
    labels = PACE | {"most": Label("Highest value")}

    def for_worker(self, texts=()):
        return super().for_worker(texts) | {"most": self.most}

    def accept(self, value, texts=()):
        if type(value) is not int or not 0 <= value <= self.most:
            raise invalid(f"The answer to {self.name} must be from 0 to {self.most}.")
        return value

    def simulate(self, persona, fit, texts=()):
        return round(fit * self.most)

    def spam(self, place):
        return round(place * self.most)
