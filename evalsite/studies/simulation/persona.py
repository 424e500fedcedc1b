"""How a simulated worker answers. It is plausible enough for a rehearsal, and no evidence about any system.

It reads no pixels. It takes a text to mean the object whose human references share the most words with it.
"""

import random
from collections import defaultdict
from collections.abc import Callable
from itertools import combinations
from statistics import fmean
from typing import Any, NamedTuple

from evalsite.corpus.models import Reference
from evalsite.studies.models import Stimulus, Study, StudyTarget
from evalsite.studies.protocol import Step

Knowledge = Callable[[int], dict[tuple[float, ...], set[str]]]
"""For a picture's primary key, the words that are true of the object in each box."""

CLEAR_LEAD = 0.08
"""By what share of its words a text must fit the target better than the next object to be unambiguous."""


def words_of_references(picture: int) -> dict[tuple[float, ...], set[str]]:
    words = defaultdict(set)
    box = [f"target__object__{side}" for side in ("x", "y", "width", "height")]
    for text, *place in Reference.objects.filter(target__object__picture=picture).values_list("text", *box):
        words[tuple(place)].update(text.lower().split())
    return words


class Reading(NamedTuple):
    box: list[float] | None
    fit: float
    """From 0 to 1: how well the text fits the true target."""


class Persona:
    def __init__(self, study: Study, seed: str, knowledge: Knowledge = words_of_references) -> None:
        self.knowledge = knowledge
        self.random = random.Random(seed)
        self.care = self.random.uniform(0.88, 0.99)
        self.leniency = self.random.gauss(0, 0.08)
        self.worded_negatively = {
            q["name"] for q in study.design.get("questions", []) if q["better"] == "low"
        }

    def answer(self, step: Step) -> dict[str, Any]:
        if step["kind"] == "feedback":
            return {}
        stimulus = Stimulus.objects.select_related("target").get(trials__key=step["id"].partition(".")[0])
        if step["kind"] == "rate-set":
            return {
                "unambiguous": [self._singles_out(text, stimulus.target) for text in step["texts"]],
                "diversity": self._diversity(step["texts"]),
            }
        reading = self._read(step["text"], stimulus.target)
        if step["kind"] == "locate":
            return {"box": reading.box and self._drawn(reading.box, stimulus.target)}
        return {
            "ratings": {question["name"]: self._rate(question, reading.fit) for question in step["questions"]}
        }

    def seconds(self) -> float:
        return round(self.random.lognormvariate(1.6, 0.4), 2)

    def _fits(self, text: str, target: StudyTarget) -> dict[tuple[float, ...], float]:
        words = set(text.lower().split())
        return {
            place: len(words & known) / max(1, len(words))
            for place, known in self.knowledge(target.picture_id).items()
        }

    def _singles_out(self, text: str, target: StudyTarget) -> bool:
        fits = self._fits(text, target)
        lead = fits.pop(tuple(target.box)) - max(fits.values(), default=0)
        slips = self.random.random() > self.care
        return (lead + self.random.gauss(0, 0.04) > CLEAR_LEAD) != slips

    def _diversity(self, texts: list[str]) -> int:
        bags = [set(text.lower().split()) for text in texts]
        unshared = fmean(len(a ^ b) / max(1, len(a | b)) for a, b in combinations(bags, 2))
        if not unshared:
            return 1
        return min(max(round(1 + 5 * (unshared + self.leniency + self.random.gauss(0, 0.08))), 1), 5)

    def _read(self, text: str, target: StudyTarget) -> Reading:
        fits = self._fits(text, target)
        if not any(fits.values()):
            return Reading(None, 0)
        chosen = max(fits, key=lambda place: fits[place] + self.random.gauss(0, 0.06))
        if self.random.random() > self.care:
            return Reading(self.random.choice([None, *map(list, fits)]), fits[tuple(target.box)])
        return Reading(list(chosen), fits[tuple(target.box)])

    def _drawn(self, box: list[float], target: StudyTarget) -> list[float]:
        x, y, width, height = box
        left, right = self._edges(x, width, target.width)
        top, bottom = self._edges(y, height, target.height)
        return [left, top, right - left, bottom - top]

    def _edges(self, start: float, length: float, side: int) -> tuple[int, int]:
        first, last = (round(edge + self.random.gauss(0, 0.04 * length)) for edge in (start, start + length))
        first = min(max(first, 0), side - 1)
        return first, min(max(last, first + 1), side)

    def _rate(self, question: dict[str, Any], fit: float) -> int:
        values = sorted(
            (c["value"] for c in question["choices"]), reverse=question["name"] in self.worded_negatively
        )
        liking = 0.1 + 0.7 * fit + self.leniency + self.random.gauss(0, 0.17)
        return int(values[min(max(int(liking * len(values)), 0), len(values) - 1)])
