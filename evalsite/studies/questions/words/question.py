"""Marking words of the description, such as the needless or the wrong ones."""

from typing import Any, Literal

from django.utils.translation import gettext

from analysis.erasure import PLACEHOLDER
from analysis.words import pieces
from evalsite.crowd.design import Label, Text
from evalsite.crowd.errors import invalid
from evalsite.studies.questions.base import PACE, Question, Seconds, Texts
from evalsite.studies.simulation.persona import Persona

ENDS = [("neither", "Neither: do not compare systems"), ("low", "Fewer marks"), ("high", "More marks")]


class Words(Question):
    type: Literal["words"]
    better: Literal["high", "low", "neither"] = "neither"
    none: Text | Literal[""] = ""
    """The label for marking no word, if it is not the page's own."""
    seconds: Seconds = 8.0

    title = "Marked words"
    labels = PACE | {
        "better": Label("Better is", choices=ENDS),
        "none": Label("Label for no word", "Empty: None of the words."),
    }
    needs_one_text = True

    def for_worker(self, texts: Texts = ()) -> dict[str, Any]:
        cut, none = _pieces(texts), self.none or gettext("None of the words")
        return super().for_worker(texts) | {"words": cut[1::2], "between": cut[::2], "none": none}

    def accept(self, value: Any, texts: Texts = ()) -> dict[str, Any]:
        """Store the places with the number of words, so that the share outlasts an erasure of the text."""
        if not isinstance(value, list) or any(type(place) is not int for place in value):
            raise invalid(f"The answer to {self.name} must list the places of the marked words.")
        count = len(_pieces(texts)) // 2
        if PLACEHOLDER in texts:
            # The worker may have had the text on screen when it was erased, and must be able to go on.
            value = []
        if len(set(value).intersection(range(count))) < len(value):
            raise invalid(f"The answer to {self.name} must list places from 0 to under {count}, each once.")
        return {"marked": sorted(value), "words": count}

    def simulate(self, persona: Persona, fit: float, texts: Texts = ()) -> list[int]:
        chance = 0.05 + 0.5 * (fit if self.better == "high" else 1 - fit)
        return [place for place in range(len(_pieces(texts)) // 2) if persona.random.random() < chance]

    def spam(self, place: float) -> list[int]:
        return []


def _pieces(texts: Texts) -> list[str]:
    [text] = texts
    return [text] if text == PLACEHOLDER else pieces(text)
