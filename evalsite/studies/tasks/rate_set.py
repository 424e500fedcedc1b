"""Judge each of a set of descriptions, then the set's diversity (Panagiaris et al., sections 6.3 and 8.3)."""

import math
from typing import Any, Literal

from pydantic import Field, field_validator

from evalsite.crowd.design import Text, refuse_repeats
from evalsite.crowd.errors import invalid
from evalsite.crowd.seeded_order import lot
from evalsite.studies.models import Stimulus, Trial
from evalsite.studies.questions import Question
from evalsite.studies.tasks.base import Answers, Task

INSTRUCTIONS = """\
You will see a picture with one object marked, and several descriptions of it.

First say of each description whether it is unambiguous: someone who could not see the mark would pick that \
object and no other. Answer No if it is wrong, or fits something else as well. Judge each on its own, even \
if it repeats another.

Then rate the diversity of the set: how much the descriptions differ in their words, phrases, sentence \
structure or meaning, whether or not they are right."""

DIVERSITY = ["Identical", "Slightly different", "Somewhat different", "Quite different", "Very different"]
SMALLEST_SET = 2
ENOUGH_VERDICTS = 18


class RateSet(Task):
    task: Literal["rate-set"]
    targets: int = Field(default=25, ge=1)
    batch: int = Field(default=10, ge=1, le=1000)
    min_checks_passed: float = Field(default=0.7, ge=0, le=1)
    title: Text = "Judge sets of descriptions"
    instructions: Text = INSTRUCTIONS
    set_size: int = Field(default=5, ge=SMALLEST_SET, le=9)
    unambiguous_question: Text = "Does each describe the marked object unambiguously?"
    diversity_question: Text = "How different are they from one another?"
    diversity_scale: list[Text] = DIVERSITY

    @field_validator("diversity_scale")
    @classmethod
    def _has_five_points(cls, labels: list[str]) -> list[str]:
        if len(labels) != len(DIVERSITY):
            raise ValueError(f"give {len(DIVERSITY)} labels, from identical to very different")
        refuse_repeats(labels)
        return labels

    @property
    def steps(self) -> tuple[str, ...]:
        return ("rate-set",)

    @property
    def texts_shown(self) -> int:
        return self.set_size

    @property
    def diversity(self) -> Question:
        return Question(name="diversity", text=self.diversity_question, scale=self.diversity_scale)

    def show(self, kind: str, trial: Trial, answers: Answers | None = None) -> dict[str, Any]:
        unambiguous = Question(name="unambiguous", text=self.unambiguous_question, scale="yes-no")
        return {
            "texts": [trial.stimulus.texts[index] for index in self._order(trial)],
            "target": trial.stimulus.target.box,
            "questions": [unambiguous.for_worker(), self.diversity.for_worker()],
        }

    def accept(self, kind: str, trial: Trial, answer: dict[str, Any]) -> dict[str, Any]:
        """Verdicts are stored in the stimulus's order. `order` lists its indices as shown, from the top."""
        verdicts, diversity = answer.get("unambiguous"), answer.get("diversity")
        if not isinstance(verdicts, list) or [type(each) for each in verdicts] != [bool] * self.set_size:
            raise invalid(f"Give unambiguous as true or false for each of the {self.set_size} descriptions.")
        if not self.diversity.accepts(diversity):
            raise invalid(f"The answer to diversity must be one of {sorted(self.diversity.choices)}.")
        order = self._order(trial)
        unshuffled = [verdicts[order.index(index)] for index in range(self.set_size)]
        return {"unambiguous": unshuffled, "diversity": diversity, "order": order}

    def marks(self, stimulus: Stimulus, answers: Answers) -> list[bool]:
        return _alike(answers["rate-set"]["unambiguous"], stimulus.truth)

    def feedback(self, stimulus: Stimulus, answers: Answers) -> dict[str, Any]:
        answer, marks = answers["rate-set"], self.marks(stimulus, answers)
        verdicts = [
            {"text": stimulus.texts[i], "given": answer["unambiguous"][i], "expected": stimulus.truth[i]}
            for i in answer["order"]
        ]
        message = f"You got {sum(marks)} of {len(marks)} right."
        return {"verdicts": verdicts, "target": stimulus.target.box, "passed": all(marks), "message": message}

    def is_straight(self, answers: Answers) -> bool:
        return len(set(answers["rate-set"]["unambiguous"])) == 1

    @property
    def straight_lines_are_careless(self) -> bool:
        return True

    @property
    def enough_checks(self) -> int:
        return math.ceil(ENOUGH_VERDICTS / self.set_size)

    def agreement(self, one: Answers, other: Answers) -> float:
        return sum(_alike(one["rate-set"]["unambiguous"], other["rate-set"]["unambiguous"])) / self.set_size

    def _order(self, trial: Trial) -> list[int]:
        # Changing this would misfile the answer of anyone who has a set on screen during the upgrade.
        return sorted(range(self.set_size), key=lambda index: lot("order", trial.key, index))


def _alike(one: list[bool], other: list[bool]) -> list[bool]:
    return [a == b for a, b in zip(one, other, strict=True)]
