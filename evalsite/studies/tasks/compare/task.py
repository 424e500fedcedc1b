"""Choose the better of two systems' descriptions of a marked object, or say that they are equally good."""

from typing import Any, ClassVar, Literal, Self

from django.utils.translation import gettext, gettext_noop
from pydantic import Field, model_validator

from evalsite.corpus.models import HUMAN
from evalsite.crowd.design import InvalidKey, Label, Preset, Text
from evalsite.crowd.errors import invalid
from evalsite.studies.models import Stimulus, StudyTarget, Trial
from evalsite.studies.simulation.persona import Persona
from evalsite.studies.tasks.base import Answers, Step
from evalsite.studies.tasks.with_questions import RATE, WithQuestions

INSTRUCTIONS = gettext_noop("""\
You will see a picture with one object marked, and two descriptions of it.

Choose the better one. A good description is true, and would lead someone who could not see the mark to that \
object and no other, with little effort.

If neither is better than the other, say that they are equally good, even if both are poor. Their order \
means nothing.""")

ASKING = (RATE, "rate-second")
"""The steps that ask the questions, about the description that was shown first and about the other."""
HABITS = {"always first": 0, "always second": 1, "always equal": None}
CLEARLY_BETTER = 0.1
"""How much better a text must seem to a simulated worker for them to choose it."""


class Compare(WithQuestions):
    task: Literal["compare"]
    min_checks_passed: float = Field(default=0.7, ge=0, le=1)
    title: Text = gettext_noop("Choose the better description")
    instructions: Text = INSTRUCTIONS
    question: Text = gettext_noop("Which describes the marked object better?")

    preset = Preset(
        "Choose between two descriptions",
        "Workers see the marked object and two systems' descriptions, and say which is better.",
    )
    labels = {"Questions": {"question": Label("What workers choose by", "It stands above the two texts.")}}
    sides = 2
    spammers = ("always first", "random", "always second", "always equal")
    measure_names = ("preference",)
    true_counts: ClassVar = [1]
    enough_checks: ClassVar = 4
    spare_picture: ClassVar = "references of two objects, one of which stands clear of all others"

    @model_validator(mode="after")
    def _has_no_quorum(self) -> Self:
        if self.quorum != self.judgments // 2 + 1:
            raise InvalidKey(
                "every choice counts in this task, and no quorum does. Leave it out", field="quorum"
            )
        return self

    @classmethod
    def preset_keys(cls, systems: list[str]) -> dict[str, Any]:
        return {"systems": [*systems, HUMAN][:2]}

    @property
    def steps(self) -> tuple[str, ...]:
        return ("compare", *self.question_steps)

    @property
    def question_steps(self) -> tuple[str, ...]:
        return ASKING if self.questions else ()

    def show(self, kind: str, trial: Trial, answers: Answers) -> dict[str, Any]:
        texts, marked = _as_shown(trial.stimulus, self._first(trial)), {"target": trial.stimulus.target.box}
        if kind in ASKING:
            return {"kind": RATE} | self.show_questions([texts[ASKING.index(kind)]]) | marked
        return {"texts": texts, "question": self.question} | marked

    def accept(self, kind: str, trial: Trial, answer: dict[str, Any]) -> dict[str, Any]:
        """`choice` is stored as it was sent. `first` is the place in the stimulus of the text shown first."""
        first = self._first(trial)
        if kind in ASKING:
            return self.accept_questions([_as_shown(trial.stimulus, first)[ASKING.index(kind)]], answer)
        choice = answer.get("choice", "")
        if choice is not None and (type(choice) is not int or choice not in (0, 1)):
            raise invalid(gettext("Choose a description, or say that they are equally good."))
        return {"choice": choice, "first": first}

    def marks(self, stimulus: Stimulus, answers: Answers) -> list[bool]:
        return [_preferred(answers) == stimulus.truth.index(True)]

    def feedback(self, stimulus: Stimulus, answers: Answers) -> dict[str, Any]:
        first, (passed,) = answers["compare"]["first"], self.marks(stimulus, answers)
        return {
            "texts": _as_shown(stimulus, first),
            "expected": stimulus.truth.index(True) ^ first,
            "target": stimulus.target.box,
            "passed": passed,
            "message": gettext("Only one of these was written about the marked object, so it is better."),
        }

    def agreement(self, one: Answers, other: Answers) -> float:
        return float(_preferred(one) == _preferred(other))

    def simulate(self, step: Step, target: StudyTarget, persona: Persona) -> dict[str, Any]:
        """A worker prefers the text that fits better, and has a taste of their own for length."""
        if step["kind"] == RATE:
            return self.simulate_questions(step, target, persona)
        first, second = (_merit(text, target, persona) for text in step["texts"])
        return {"choice": None if abs(first - second) < CLEARLY_BETTER else int(second > first)}

    def spam(self, step: Step, target: StudyTarget, persona: Persona) -> dict[str, Any]:
        if step["kind"] == RATE:
            return self.spam_questions(persona, is_straight=persona.kind in HABITS)
        return {"choice": HABITS.get(persona.kind, persona.random.choice([*HABITS.values()]))}

    def _first(self, trial: Trial) -> int:
        """In a check, it is the right answer that takes turns to come first."""
        truth = trial.stimulus.truth
        return self.turn(trial) ^ (truth.index(True) if truth else 0)


def _as_shown(stimulus: Stimulus, first: int) -> list[str]:
    return [stimulus.texts[first], stimulus.texts[1 - first]]


def _preferred(answers: Answers) -> int | None:
    """Give the chosen text's place in the stimulus, or None if they were equally good."""
    answer = answers["compare"]
    return None if answer["choice"] is None else int(answer["choice"] ^ answer["first"])


def _merit(text: str, target: StudyTarget, persona: Persona) -> float:
    meant, fit = persona.read(text, target)
    taste = persona.leniency * min(len(text.split()), 12) / 4
    return fit + 0.3 * (meant == list(target.box)) + taste + persona.random.gauss(0, 0.08)
