"""The site's half of a toy type of question: the worker picks one of several categories from a menu."""

from typing import Literal

from evalsite.crowd.design import Label, Text
from evalsite.crowd.errors import invalid
from evalsite.studies.questions.base import Question


class Category(Question):
    type: Literal["category"]
    options: list[Text] = ["nothing", "colour", "place"]

    labels = {"options": Label("Categories", "One a line.")}

    def for_worker(self):
        return super().for_worker() | {"options": self.options}

    def accept(self, value):
        if value not in self.options:
            raise invalid(f"The answer to {self.name} must be one of {self.options}.")
        return value

    def simulate(self, persona, fit):
        return self.options[0] if fit > 0.5 else persona.random.choice(self.options)

    def spam(self, place):
        return self.options[int(place * len(self.options))]
