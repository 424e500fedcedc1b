"""Simulated workers who do not try, and how many of them a study's rules caught."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from evalsite.studies.models import Study
from evalsite.studies.protocol import Step
from evalsite.studies.simulation.persona import Knowledge, Persona, words_of_references

HONEST = "honest"
KINDS = {
    "locate": ("random", "whole picture", "centre", "can't find", "straight-liner"),
    "rate-set": ("random", "always yes", "always no"),
}
MOST_SPAMMERS = 0.9


class Spammer(Persona):
    """A straight-liner draws honest boxes and skimps on the ratings. A third take as long as anyone."""

    def __init__(self, study: Study, seed: str, knowledge: Knowledge, kind: str) -> None:
        super().__init__(study, seed, knowledge)
        self.kind = kind
        self.is_slow = self.random.random() < 1 / 3
        self.column = self.random.random()

    def answer(self, step: Step) -> dict[str, Any]:
        if step["kind"] == "rate":
            return {"ratings": {each["name"]: self._pick(each) for each in step["questions"]}}
        if step["kind"] == "rate-set":
            yes = {"always yes": 1, "always no": 0}.get(self.kind, 0.5)
            verdicts = [self.random.random() < yes for _ in step["texts"]]
            return {"unambiguous": verdicts, "diversity": self._pick(step["questions"][1])}
        if step["kind"] == "locate" and self.kind != "straight-liner":
            return {"box": self._box(step["image"]["width"], step["image"]["height"])}
        return super().answer(step)

    def seconds(self) -> float:
        return super().seconds() if self.is_slow else round(self.random.uniform(0.5, 1.5), 2)

    def _pick(self, question: dict[str, Any]) -> int:
        place = self.column if self.kind.startswith(("straight", "always")) else self.random.random()
        return int(question["choices"][int(place * len(question["choices"]))]["value"])

    def _box(self, width: int, height: int) -> list[float] | None:
        if self.kind == "can't find":
            return None
        if self.kind == "whole picture":
            return [0, 0, width, height]
        wide, high = (side * self.random.uniform(0.15, 0.7) for side in (width, height))
        across, down = (0.5, 0.5) if self.kind == "centre" else (self.random.random(), self.random.random())
        return [(width - wide) * across, (height - high) * down, wide, high]


def arrival(
    study: Study, number: int, seed: str, spammers: float, knowledge: Knowledge = words_of_references
) -> tuple[str, Persona]:
    """The kind of the worker who arrives after `number` others. Spammers come evenly, each kind in turn."""
    before = round(number * spammers)
    if round((number + 1) * spammers) == before:
        return HONEST, Persona(study, seed, knowledge)
    kinds = KINDS[study.design["task"]]
    kind = kinds[before % len(kinds)]
    return kind, Spammer(study, seed, knowledge, kind)


def caught(study: Study, kinds: Mapping[str, str]) -> tuple[Counter[str], Counter[str]]:
    """How many of each kind were excluded, and how many took part. `kinds` is by `Worker.key`."""
    excluded = study.workers.filter(excluded=True).values_list("key", flat=True)
    return Counter(kinds[key] for key in excluded if key in kinds), Counter(kinds.values())
