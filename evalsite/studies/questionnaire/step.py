"""The questionnaire as a step of the worker protocol. The assignment has finished before it is shown."""

from typing import Any

from django.utils.translation import gettext, gettext_lazy

from evalsite.crowd.errors import Refusal, invalid
from evalsite.studies.models import Assignment, QuestionnaireReply, Worker
from evalsite.studies.questionnaire.design import WithQuestionnaire
from evalsite.studies.questions.text.question import LONGEST, FreeText
from evalsite.studies.simulation.persona import Persona

KIND = "questionnaire"
"""The step's id too."""
COMMENT = FreeText(name="comment", text="Comments", type="text", max_length=LONGEST)
SIMULATED_COMMENT = "This comment was made by a program."

NOTICE = gettext_lazy(
    "At the end there is a short questionnaire. You can skip any of it, and your pay does not depend on it. "
    "Unlike your other answers, what you choose there is published only as counts for groups of people, and "
    "what you write there is read only by the researchers. If you withdraw, all of it is erased."
)
"""Follows the consent text, which would otherwise say too little about these answers."""


def is_due(assignment: Assignment, design: WithQuestionnaire) -> bool:
    """Say whether the worker is to be asked now. Somebody whose work was cut short never is."""
    return (
        design.has_questionnaire
        and (assignment.number, assignment.state) == (1, Assignment.State.FINISHED)
        and not QuestionnaireReply.objects.filter(worker=assignment.worker).exists()
    )


def shown(design: WithQuestionnaire, code: str) -> dict[str, Any]:
    """Give the step. It has the completion code, so that nobody has to answer in order to be paid."""
    questions = [question.for_worker() for question in design.questionnaire]
    return {"id": KIND, "kind": KIND, "code": code, "questions": questions, "comment": design.comment}


def store(worker: Worker, design: WithQuestionnaire, given: dict[str, Any]) -> None:
    """Store a worker's reply, unless they have one. Call this with the study locked."""
    has_finished = worker.assignments.filter(number=1, state=Assignment.State.FINISHED)
    if not (design.has_questionnaire and has_finished.exists()):
        raise Refusal("step", gettext("This is not the step that you are on."))
    if not QuestionnaireReply.objects.filter(worker=worker).exists():
        QuestionnaireReply.objects.create(worker=worker, **accepted(design, given))


def accepted(design: WithQuestionnaire, given: dict[str, Any]) -> dict[str, Any]:
    """Give the reply as it is to be stored, without what was skipped, or raise `Refusal`."""
    questions, answers = {each.name: each for each in design.questionnaire}, given.get("answers", {})
    keys = {"answers", "comment"} if design.comment else {"answers"}
    if not (given.keys() <= keys and isinstance(answers, dict) and answers.keys() <= questions.keys()):
        raise invalid(gettext("Answer only the questions that were asked."))
    kept = {name: questions[name].accept(value) for name, value in answers.items() if value is not None}
    comment = "" if given.get("comment") is None else COMMENT.accept(given["comment"])
    return {"answers": {name: value for name, value in kept.items() if value != ""}, "comment": comment}


def simulated(design: WithQuestionnaire, persona: Persona) -> dict[str, Any]:
    """Reply as a simulated worker, who skips one question in ten and comments one time in three."""
    chance = persona.random.random
    answers = {each.name: each.simulate(persona, chance()) for each in design.questionnaire if chance() > 0.1}
    return {"answers": answers} | (
        {"comment": SIMULATED_COMMENT} if design.comment and chance() < 1 / 3 else {}
    )
