"""Judge each of a set of descriptions, then the set's diversity (Panagiaris et al., sections 6.3 and 8.3)."""

import math
from collections.abc import Callable
from itertools import combinations
from statistics import fmean
from typing import Any, ClassVar, Literal

from django.utils.translation import gettext, gettext_noop
from pydantic import Field, field_validator

from analysis.words import words_in
from evalsite.corpus.models import HUMAN
from evalsite.crowd.design import Label, Preset, Text, refuse_repeats
from evalsite.crowd.errors import invalid
from evalsite.crowd.seeded_order import lot
from evalsite.studies.models import Stimulus, StudyTarget, Trial
from evalsite.studies.questions.scale.question import Scale
from evalsite.studies.simulation.persona import Persona
from evalsite.studies.tasks.base import Answers, Step
from evalsite.studies.tasks.with_questions import RATE, WithQuestions

INSTRUCTIONS = gettext_noop("""\
You will see a picture with one object marked, and several descriptions of it.

First say of each description whether it is unambiguous: someone who could not see the mark would pick that \
object and no other. Answer No if it is wrong, or fits something else as well. Judge each on its own, even \
if it repeats another.

Then rate the diversity of the set: how much the descriptions differ in their words, phrases, sentence \
structure or meaning, whether or not they are right.""")

DIVERSITY = [
    gettext_noop("Identical"),
    gettext_noop("Slightly different"),
    gettext_noop("Somewhat different"),
    gettext_noop("Quite different"),
    gettext_noop("Very different"),
]
SMALLEST_SET = 2
ENOUGH_VERDICTS = 18
LEAST_SHARE = 1 / 3
"""Of a check's set that is the target's own, and that is not, so that one answer to everything fails."""


class RateSet(WithQuestions):
    task: Literal["rate-set"]
    targets: int = Field(default=25, ge=1)
    batch: int = Field(default=10, ge=1, le=1000)
    min_checks_passed: float = Field(default=0.7, ge=0, le=1)
    title: Text = gettext_noop("Judge sets of descriptions")
    instructions: Text = INSTRUCTIONS
    set_size: int = Field(default=5, ge=SMALLEST_SET, le=9)
    unambiguous_question: Text = gettext_noop("Does each describe the marked object unambiguously?")
    diversity_question: Text = gettext_noop("How different are they from one another?")
    diversity_scale: list[Text] = DIVERSITY

    preset = Preset(
        "Judge sets of descriptions",
        "Workers say which of a system's descriptions are unambiguous, and how diverse they are.",
    )
    labels = {
        "Size": {"set_size": Label("Set size", "Descriptions from each system for a target.")},
        "Questions": {
            "unambiguous_question": Label("Question about each description", "Answered Yes or No."),
            "diversity_question": Label("Question about the set"),
            "diversity_scale": Label("Its five answers", "One a line, from identical to very different."),
        },
    }
    spammers = ("random", "always yes", "always no")
    optional = WithQuestions.optional | {"questions"}
    own_types: ClassVar = ("scale",)
    measure_names = ("quality", "diversity", "unambiguous")
    straight_lines_are_careless: ClassVar = True

    @field_validator("diversity_scale")
    @classmethod
    def _has_five_points(cls, labels: list[str]) -> list[str]:
        if len(labels) != len(DIVERSITY):
            raise ValueError(f"give {len(DIVERSITY)} labels, from identical to very different")
        return refuse_repeats(labels)

    @classmethod
    def preset_keys(cls, systems: list[str]) -> dict[str, Any]:
        return {"systems": systems} if systems else {"systems": [HUMAN], "set_size": SMALLEST_SET}

    @property
    def texts_shown(self) -> int:
        return self.set_size

    def advice(self, possible: Callable[[int], int]) -> str:
        targets = {size: possible(size) for size in range(self.set_size, SMALLEST_SET - 1, -1)}
        best = max(targets, key=targets.__getitem__)
        if not targets[best]:
            return f" A set needs at least {SMALLEST_SET} expressions from every system."
        if best == self.set_size:
            return ""
        fewer = f" and targets = {targets[best]}" if targets[best] < self.targets else ""
        return f" It would work with set_size = {best}{fewer}."

    @property
    def diversity(self) -> Scale:
        return Scale(name="diversity", text=self.diversity_question, scale=self.diversity_scale)

    @property
    def steps(self) -> tuple[str, ...]:
        return ("rate-set", *self.question_steps)

    def show(self, kind: str, trial: Trial, answers: Answers) -> dict[str, Any]:
        texts = [trial.stimulus.texts[index] for index in self._order(trial)]
        if kind == RATE:
            return self.show_questions(texts) | {"target": trial.stimulus.target.box}
        unambiguous = Scale(name="unambiguous", text=self.unambiguous_question, scale="yes-no")
        return {
            "texts": texts,
            "target": trial.stimulus.target.box,
            "questions": [unambiguous.for_worker(), self.diversity.for_worker()],
        }

    def accept(self, kind: str, trial: Trial, answer: dict[str, Any]) -> dict[str, Any]:
        """Verdicts are stored in the stimulus's order. `order` lists its indices as shown, from the top."""
        if kind == RATE:
            return self.accept_questions(trial.stimulus.texts, answer)
        verdicts = answer.get("unambiguous")
        if not isinstance(verdicts, list) or [type(each) for each in verdicts] != [bool] * self.set_size:
            raise invalid(f"Give unambiguous as true or false for each of the {self.set_size} descriptions.")
        diversity, order = self.diversity.accept(answer.get("diversity")), self._order(trial)
        unshuffled = [verdicts[order.index(index)] for index in range(self.set_size)]
        return {"unambiguous": unshuffled, "diversity": diversity, "order": order}

    @property
    def true_counts(self) -> list[int]:
        return [n for n in range(self.set_size) if min(n, self.set_size - n) / self.set_size >= LEAST_SHARE]

    @property
    def spare_picture(self) -> str:
        return f"enough references, of an object and of others, to mix a set of {self.set_size}"

    def marks(self, stimulus: Stimulus, answers: Answers) -> list[bool]:
        return _alike(answers["rate-set"]["unambiguous"], stimulus.truth)

    def feedback(self, stimulus: Stimulus, answers: Answers) -> dict[str, Any]:
        answer, marks = answers["rate-set"], self.marks(stimulus, answers)
        verdicts = [
            {"text": stimulus.texts[i], "given": answer["unambiguous"][i], "expected": stimulus.truth[i]}
            for i in answer["order"]
        ]
        message = gettext("You got %(right)s of %(total)s right.") % {
            "right": sum(marks),
            "total": len(marks),
        }
        return {"verdicts": verdicts, "target": stimulus.target.box, "passed": all(marks), "message": message}

    def is_straight(self, answers: Answers) -> bool:
        return len(set(answers["rate-set"]["unambiguous"])) == 1

    @property
    def enough_checks(self) -> int:
        return math.ceil(ENOUGH_VERDICTS / self.set_size)

    def agreement(self, one: Answers, other: Answers) -> float:
        return sum(_alike(one["rate-set"]["unambiguous"], other["rate-set"]["unambiguous"])) / self.set_size

    def simulate(self, step: Step, target: StudyTarget, persona: Persona) -> dict[str, Any]:
        if step["kind"] == RATE:
            return self.simulate_questions(step, target, persona)
        verdicts = [persona.singles_out(text, target) for text in step["texts"]]
        bags = [set(words_in(text.lower())) for text in step["texts"]]
        unshared = fmean(len(a ^ b) / max(1, len(a | b)) for a, b in combinations(bags, 2))
        felt = unshared and unshared + persona.leniency + persona.random.gauss(0, 0.08)
        return {"unambiguous": verdicts, "diversity": min(max(round(1 + 5 * felt), 1), 5)}

    def spam(self, step: Step, target: StudyTarget, persona: Persona) -> dict[str, Any]:
        if step["kind"] == RATE:
            return self.spam_questions(persona, is_straight=persona.kind != "random")
        yes = {"always yes": 1, "always no": 0}.get(persona.kind, 0.5)
        verdicts = [persona.random.random() < yes for _ in step["texts"]]
        place = persona.place(is_straight=persona.kind != "random")
        return {"unambiguous": verdicts, "diversity": self.diversity.spam(place)}

    def _order(self, trial: Trial) -> list[int]:
        # Changing this would misfile the answer of anyone who has a set on screen during the upgrade.
        return sorted(range(self.set_size), key=lambda index: lot("order", trial.key, index))


def _alike(one: list[bool], other: list[bool]) -> list[bool]:
    return [a == b for a, b in zip(one, other, strict=True)]
