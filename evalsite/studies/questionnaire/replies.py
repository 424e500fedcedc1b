"""Reading a study's replies to its questionnaire. Nothing that is given here says whose they are."""

from typing import Any, NamedTuple

from analysis.studies.questionnaire import merged_counts, separate_counts
from evalsite.studies.models import Assignment, QuestionnaireReply, Study
from evalsite.studies.questionnaire.step import COMMENT
from evalsite.studies.questions.base import Question
from evalsite.studies.tasks import task_of


class Written(NamedTuple):
    """All that workers wrote in one box, in alphabetical order, since any other would show who wrote what."""

    name: str | None
    """The question's. The comment box has none."""
    question: str
    texts: list[str]


def texts_of(study: Study) -> list[Written]:
    """Give the free text of all workers, excluded ones too, who may have a complaint."""
    task, replies = task_of(study.design), QuestionnaireReply.objects.filter(worker__study=study)
    answers = list(replies.values_list("answers", flat=True))
    boxes = [
        Written(each.name, each.text, [given[each.name] for given in answers if each.name in given])
        for each in task.questionnaire
        if not _options(each)
    ]
    if task.comment:
        comments = replies.exclude(comment="").values_list("comment", flat=True)
        boxes.append(Written(None, COMMENT.text, list(comments)))
    return [box._replace(texts=sorted(box.texts, key=lambda text: (text.casefold(), text))) for box in boxes]


def counts_of(study: Study) -> dict[str, Any]:
    """Count the answers of the workers who have a judgment that counts.

    Those who withdrew or were never asked are left out of the total. An export shows who they are, so they
    would be no cover for somebody who is merged with them.
    """
    judges = study.slots.filter(trial__finished_at__isnull=False).values("trial__worker")
    counted = study.workers.filter(pk__in=judges, excluded=False, unconfirmed=False, withdrew=False)
    asked = counted.filter(assignments__number=1, assignments__state=Assignment.State.FINISHED)
    answers = [given or {} for given in asked.values_list("reply__answers", flat=True)]
    questions = [_counted(each, answers) for each in task_of(study.design).questionnaire]
    return {"workers": len(answers), "questions": questions}


def _options(question: Question) -> dict[Any, str]:
    """Give the labels by stored value. Free text has none."""
    return {each["value"]: each["label"] for each in question.for_worker().get("choices", ())}


def _counted(question: Question, answers: list[dict[str, Any]]) -> dict[str, Any]:
    about, options = {"name": question.name, "text": question.text}, _options(question)
    if not options:
        return about | {"counts": None}
    given = [each[question.name] for each in answers if question.name in each]
    if none := question.for_worker().get("none"):
        # Only a question that takes several answers offers none of them, which is stored as an empty list.
        counts = {label: sum(value in each for each in given) for value, label in options.items()}
        return about | {"counts": separate_counts(counts, (none, given.count([])), len(answers))}
    counts = {label: given.count(value) for value, label in options.items()}
    return about | {"counts": merged_counts(counts, len(answers))}
