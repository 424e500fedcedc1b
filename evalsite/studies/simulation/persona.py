"""How a simulated worker reads. It is plausible enough for a rehearsal, and no evidence about any system.

It reads no pixels. It takes a text to mean the object whose human references share the most words with it.
Each task turns that into answers.
"""

import random
from collections import defaultdict
from collections.abc import Callable

from analysis import unspaced
from evalsite.corpus.models import Reference
from evalsite.studies.models import StudyTarget

HONEST = "honest"

Knowledge = Callable[[int], dict[tuple[float, ...], set[str]]]
"""For a picture's primary key, the words that are true of the object in each box."""

CLEAR_LEAD = 0.08
"""By what share of its words a text must fit the target better than the next object to be unambiguous."""


def words_of(text: str) -> set[str]:
    """Give a text's words in lower case. In a script without spaces, each character is one."""
    return set((" ".join(unspaced.split(text)) if unspaced.occurs_in(text) else text).lower().split())


def words_of_references(picture: int) -> dict[tuple[float, ...], set[str]]:
    words = defaultdict(set)
    box = [f"target__object__{side}" for side in ("x", "y", "width", "height")]
    for text, *place in Reference.objects.filter(target__object__picture=picture).values_list("text", *box):
        words[tuple(place)].update(words_of(text))
    return words


class Persona:
    """One simulated worker, who is honest or one of a task's kinds of spammer."""

    def __init__(self, seed: str, knowledge: Knowledge, kind: str) -> None:
        self.knowledge, self.kind, self.random = knowledge, kind, random.Random(seed)
        self.care = self.random.uniform(0.88, 0.99)
        self.leniency = self.random.gauss(0, 0.08)
        # A third of spammers take as long as anyone.
        self.is_slow = kind == HONEST or self.random.random() < 1 / 3
        self.column = 0 if kind == HONEST else self.random.random()

    def seconds(self) -> float:
        random = self.random
        return round(random.lognormvariate(1.6, 0.4) if self.is_slow else random.uniform(0.5, 1.5), 2)

    def place(self, is_straight: bool) -> float:
        """Say how far along a question's choices a spammer clicks: always as far, or at random."""
        return self.column if is_straight else self.random.random()

    def singles_out(self, text: str, target: StudyTarget) -> bool:
        """Judge whether the text fits the target clearly better than any other object."""
        fits = self._fits(text, target)
        lead = fits.pop(tuple(target.box)) - max(fits.values(), default=0)
        slips = self.random.random() > self.care
        return (lead + self.random.gauss(0, 0.04) > CLEAR_LEAD) != slips

    def is_torn(self, text: str, target: StudyTarget) -> bool:
        """Judge whether the text fits two objects equally well. Even then, some choose one."""
        best, second, *_ = sorted([*self._fits(text, target).values(), 0, 0], reverse=True)
        return best == second > 0 and self.random.random() < 0.7

    def read(self, text: str, target: StudyTarget) -> tuple[list[float] | None, float]:
        """Give the box that the text is taken to mean, and how well it fits the true target, from 0 to 1."""
        fits = self._fits(text, target)
        if not any(fits.values()):
            return None, 0
        chosen = max(fits, key=lambda place: fits[place] + self.random.gauss(0, 0.06))
        if self.random.random() > self.care:
            return self.random.choice([None, *map(list, fits)]), fits[tuple(target.box)]
        return list(chosen), fits[tuple(target.box)]

    def _fits(self, text: str, target: StudyTarget) -> dict[tuple[float, ...], float]:
        words = words_of(text)
        return {
            place: len(words & known) / max(1, len(words))
            for place, known in self.knowledge(target.picture_id).items()
        }
