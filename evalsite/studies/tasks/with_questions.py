"""A task whose own steps can be followed by the design's `questions`, in one step of the kind "rate"."""

from statistics import fmean
from typing import Any, ClassVar, Self

from pydantic import field_validator, model_validator

from evalsite.crowd.design import InvalidKey, refuse_repeats
from evalsite.studies.models import StudyTarget
from evalsite.studies.questions import AnyQuestion, accept_ratings
from evalsite.studies.questions.base import Question, Texts
from evalsite.studies.questions.scale.question import Scale
from evalsite.studies.simulation.persona import Persona
from evalsite.studies.tasks.base import Answers, Step, Task

RATE = "rate"


class WithQuestions(Task):
    """A subclass ends its `steps` with `question_steps`, and hands a `RATE` step to the methods here."""

    questions: list[AnyQuestion] = []

    measure_names: ClassVar[tuple[str, ...]] = ()
    """What the task's results call their own measures. No question may have such a name."""

    @property
    def texts_asked_about(self) -> int:
        """How many descriptions the questions are about at once."""
        return self.texts_shown

    @field_validator("questions")
    @classmethod
    def _named_apart(cls, questions: list[Question]) -> list[Question]:
        for name in refuse_repeats([question.name for question in questions]):
            if name in cls.measure_names:
                raise ValueError(f"the report already has a measure named {name!r}")
        return questions

    @model_validator(mode="after")
    def _questions_suit_the_texts(self) -> Self:
        for question in self.questions:
            if question.needs_one_text and self.texts_asked_about != 1:
                raise InvalidKey(
                    f"the question {question.name} is of the type {question.type}, which is about one "
                    f"description, and this task shows {self.texts_asked_about} at once. Use another type",
                    field="questions",
                )
        return self

    @property
    def question_steps(self) -> tuple[str, ...]:
        return (RATE,) if self.questions else ()

    def show_questions(self, texts: Texts) -> dict[str, Any]:
        """Give the step's `text`, or its `texts` in this order, and its `questions`."""
        shown = {"text": texts[0]} if len(texts) == 1 else {"texts": list(texts)}
        return {**shown, "questions": [question.for_worker(texts) for question in self.questions]}

    def accept_questions(self, texts: Texts, answer: dict[str, Any]) -> dict[str, Any]:
        return {"ratings": accept_ratings(self.questions, answer.get("ratings"), texts)}

    def simulate_questions(self, step: Step, target: StudyTarget, persona: Persona) -> dict[str, Any]:
        texts = step.get("texts") or [step["text"]]
        fit = fmean(persona.read(text, target)[1] for text in texts)
        return {"ratings": {each.name: each.simulate(persona, fit, texts) for each in self.questions}}

    def spam_questions(self, persona: Persona, *, is_straight: bool) -> dict[str, Any]:
        return {"ratings": {each.name: each.spam(persona.place(is_straight)) for each in self.questions}}

    @property
    def _on_one_scale(self) -> list[Scale]:
        """The most questions that share a scale. Of those with no better end, any answer may be right."""
        scales = [each for each in self.questions if isinstance(each, Scale) and each.better != "neither"]
        groups = ([other for other in scales if other.scale == each.scale] for each in scales)
        return max(groups, key=len, default=[])

    def is_straight(self, answers: Answers) -> bool | None:
        if RATE not in answers:
            return None
        given = [answers[RATE]["ratings"][question.name] for question in self._on_one_scale]
        return len(set(given)) == 1 if len(given) > 1 else None

    @property
    def straight_lines_are_careless(self) -> bool:
        return len({question.better for question in self._on_one_scale}) > 1
