"""The types of question that a task can ask. Each has a folder here, with a subclass of `Question`."""

from typing import Annotated, Any, cast

from pydantic import BeforeValidator, SerializeAsAny

from evalsite.crowd.design import registered
from evalsite.crowd.errors import invalid
from evalsite.studies.questions.base import Question, Texts

TYPES = {
    "scale": "evalsite.studies.questions.scale.question.Scale",
    "choice": "evalsite.studies.questions.choice.question.Choice",
    "choices": "evalsite.studies.questions.choices.question.Choices",
    "text": "evalsite.studies.questions.text.question.FreeText",
    "words": "evalsite.studies.questions.words.question.Words",
}
DEFAULT_TYPE = "scale"


def question_class(name: object) -> type[Question]:
    return cast(type[Question], registered(TYPES, "type", name))


def question_keys() -> list[str]:
    return [key for name in TYPES for key in question_class(name).model_fields]


def _typed(keys: Any) -> Any:
    is_table = isinstance(keys, dict)
    return question_class(keys.get("type", DEFAULT_TYPE)).model_validate(keys) if is_table else keys


AnyQuestion = Annotated[SerializeAsAny[Question], BeforeValidator(_typed)]
"""One of a study file's [[questions]], read as the class that its `type` names."""


def accept_ratings(questions: list[Question], ratings: Any, texts: Texts = ()) -> dict[str, Any]:
    """Give the answers to all the questions as they are to be stored, by name, or raise `Refusal`."""
    by_name = {question.name: question for question in questions}
    if not isinstance(ratings, dict) or set(ratings) != set(by_name):
        raise invalid(f"Answer exactly these questions: {', '.join(by_name)}.")
    return {name: by_name[name].accept(value, texts) for name, value in ratings.items()}
