"""What tasks share in which a worker looks for the described object, and may then be asked questions."""

from abc import abstractmethod
from typing import Any, ClassVar

from django.utils.translation import gettext

from evalsite.corpus.models import Object
from evalsite.crowd.design import Label
from evalsite.crowd.errors import invalid
from evalsite.studies.models import StudyTarget, Trial
from evalsite.studies.simulation.persona import Persona
from evalsite.studies.tasks.base import Answers, Step
from evalsite.studies.tasks.with_questions import RATE, WithQuestions

NONE, SEVERAL = "none", "several"
"""A worker's reasons for choosing no object."""

STRAIGHT_LINER = "straight-liner"
"""A kind of spammer who searches honestly, and skimps on the questions."""


class Search(WithQuestions):
    """The first step has the task's name. The step "rate" follows it if there are `questions`."""

    reveal_target: bool = True

    place: ClassVar[str]
    """The key of the first step's answer that says where the object is. It is None if none was chosen."""
    labels = {"Questions": {"reveal_target": Label("Show the intended object before the questions")}}
    true_counts: ClassVar = [1]
    enough_checks: ClassVar = 4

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

    @property
    def steps(self) -> tuple[str, ...]:
        return (self.task, *self.question_steps)

    def show(self, kind: str, trial: Trial, answers: Answers) -> dict[str, Any]:
        if kind != RATE:
            return {"text": trial.stimulus.texts[0]}
        shown = self.show_questions(trial.stimulus.texts) | {self.place: answers[self.task][self.place]}
        return shown | ({"target": trial.stimulus.target.box} if self.reveal_target else {})

    def accept(self, kind: str, trial: Trial, answer: dict[str, Any]) -> dict[str, Any]:
        if kind == RATE:
            return self.accept_questions(trial.stimulus.texts, answer)
        if answer.get(self.place) is not None and answer.get("reason") is not None:
            raise invalid(gettext("Either mark an object or say why you can't, but not both."))
        return self.accept_place(trial.stimulus.target, answer)

    def confusable(self, thing: Object, others: list[Object]) -> list[list[float]]:
        """The target is not marked, so only another of its kind could be taken for it."""
        return [other.box for other in others if other.category == thing.category]

    def simulate(self, step: Step, target: StudyTarget, persona: Persona) -> dict[str, Any]:
        if step["kind"] == RATE:
            return self.simulate_questions(step, target, persona)
        meant, _ = persona.read(step["text"], target)
        if meant and self.offers_several and persona.is_torn(step["text"], target):
            return self.declined(SEVERAL)
        return {self.place: self.honest_place(meant, target, persona)} if meant else self.declined(NONE)

    def spam(self, step: Step, target: StudyTarget, persona: Persona) -> dict[str, Any]:
        is_straight = persona.kind == STRAIGHT_LINER
        if step["kind"] == RATE:
            return self.spam_questions(persona, is_straight=is_straight)
        return self.simulate(step, target, persona) if is_straight else self.careless_answer(target, persona)


def advice_on(reason: str) -> str:
    """Tell a worker who chose no object in a practice round that there was one."""
    if reason == SEVERAL:
        return gettext(
            "The object in the dashed box fits best. Say that several fit only if you can't choose."
        )
    return gettext("It is there, in the dashed box. Give up only when nothing fits the description.")
