"""What tasks share in which a worker looks for the described object, and may then be asked questions."""

from abc import abstractmethod
from typing import Any, ClassVar, Self

from django.utils.translation import gettext
from pydantic import field_validator, model_validator

from evalsite.corpus.models import Object
from evalsite.crowd.design import InvalidKey, Label, refuse_repeats
from evalsite.crowd.errors import invalid
from evalsite.studies.models import StudyTarget, Trial
from evalsite.studies.questions import AnyQuestion, accept_ratings
from evalsite.studies.questions.base import Question
from evalsite.studies.questions.scale.question import Scale
from evalsite.studies.simulation.persona import Persona
from evalsite.studies.tasks.base import Answers, Step, Task

NONE, SEVERAL = "none", "several"
"""A worker's reasons for choosing no object."""

STRAIGHT_LINER = "straight-liner"
"""A kind of spammer who searches honestly, and skimps on the questions."""


class Search(Task):
    """The first step has the task's name. The step "rate" follows it if there are `questions`."""

    reveal_target: bool = True
    questions: list[AnyQuestion] = []

    place: ClassVar[str]
    """The key of the first step's answer that says where the object is. It is None if none was chosen."""
    labels = {"Questions": {"reveal_target": Label("Show the intended object before the questions")}}
    true_counts: ClassVar = [1]
    enough_checks: ClassVar = 4

    @property
    @abstractmethod
    def measure_names(self) -> tuple[str, ...]:
        """What results list beside the questions, by name, so that no question may be called so."""

    @abstractmethod
    def accept_place(self, target: StudyTarget, answer: dict[str, Any]) -> dict[str, Any]:
        """Give the first step's answer as it is to be stored, or raise `Refusal`."""

    @abstractmethod
    def honest_place(self, meant: list[float], target: StudyTarget, persona: Persona) -> list[float]:
        """Mark the object that has the box `meant`, as an honest worker might."""

    @abstractmethod
    def careless_answer(self, target: StudyTarget, persona: Persona) -> dict[str, Any]:
        """Answer the first step without reading."""

    @abstractmethod
    def declined(self, reason: str) -> dict[str, Any]:
        """Give the answer of a worker who chooses no object."""

    @property
    def offers_several(self) -> bool:
        return True

    @field_validator("questions")
    @classmethod
    def _named_apart(cls, questions: list[Question]) -> list[Question]:
        refuse_repeats([question.name for question in questions])
        return questions

    @model_validator(mode="after")
    def _not_named_as_measures(self) -> Self:
        for name in (each.name for each in self.questions if each.name in self.measure_names):
            raise InvalidKey(f"questions: the report already has a measure named {name!r}", field="questions")
        return self

    @property
    def steps(self) -> tuple[str, ...]:
        return (self.task, *self.question_steps)

    @property
    def question_steps(self) -> tuple[str, ...]:
        return ("rate",) if self.questions else ()

    def show(self, kind: str, trial: Trial, answers: Answers) -> dict[str, Any]:
        shown: dict[str, Any] = {"text": trial.stimulus.texts[0]}
        if kind == "rate":
            shown[self.place] = answers[self.task][self.place]
            shown["questions"] = [question.for_worker() for question in self.questions]
            if self.reveal_target:
                shown["target"] = trial.stimulus.target.box
        return shown

    def accept(self, kind: str, trial: Trial, answer: dict[str, Any]) -> dict[str, Any]:
        if kind == "rate":
            return {"ratings": accept_ratings(self.questions, answer.get("ratings"))}
        if answer.get(self.place) is not None and answer.get("reason") is not None:
            raise invalid(gettext("Either mark an object or say why you can’t, but not both."))
        return self.accept_place(trial.stimulus.target, answer)

    def confusable(self, thing: Object, others: list[Object]) -> list[list[float]]:
        """The target is not marked, so only another of its kind could be taken for it."""
        return [other.box for other in others if other.category == thing.category]

    @property
    def _on_one_scale(self) -> list[Scale]:
        scales = [question for question in self.questions if isinstance(question, Scale)]
        groups = ([other for other in scales if other.scale == each.scale] for each in scales)
        return max(groups, key=len, default=[])

    def is_straight(self, answers: Answers) -> bool | None:
        if "rate" not in answers:
            return None
        given = [answers["rate"]["ratings"][question.name] for question in self._on_one_scale]
        return len(set(given)) == 1 if len(given) > 1 else None

    @property
    def straight_lines_are_careless(self) -> bool:
        return len({question.better for question in self._on_one_scale}) > 1

    def simulate(self, step: Step, target: StudyTarget, persona: Persona) -> dict[str, Any]:
        meant, fit = persona.read(step["text"], target)
        if step["kind"] == "rate":
            return {"ratings": {each.name: each.simulate(persona, fit) for each in self.questions}}
        if meant and self.offers_several and persona.is_torn(step["text"], target):
            return self.declined(SEVERAL)
        return {self.place: self.honest_place(meant, target, persona)} if meant else self.declined(NONE)

    def spam(self, step: Step, target: StudyTarget, persona: Persona) -> dict[str, Any]:
        is_straight = persona.kind == STRAIGHT_LINER
        if step["kind"] == "rate":
            return {"ratings": {each.name: each.spam(persona.place(is_straight)) for each in self.questions}}
        return self.simulate(step, target, persona) if is_straight else self.careless_answer(target, persona)


def advice_on(reason: str) -> str:
    """Tell a worker who chose no object in a practice round that there was one."""
    if reason == SEVERAL:
        return gettext("The object in the dashed box fits best. Say that several fit only if you can’t choose.")
    return gettext("It is there, in the dashed box. Give up only when nothing fits the description.")
