"""The keys of a study file that add a questionnaire and a comment box."""

from pydantic import Field, field_validator

from evalsite.crowd.design import StoredDesign, refuse_repeats
from evalsite.studies.questions import AnyQuestion
from evalsite.studies.questions.base import Question

MOST_QUESTIONS = 20


class WithQuestionnaire(StoredDesign):
    questionnaire: list[AnyQuestion] = Field(default=[], max_length=MOST_QUESTIONS)
    comment: bool = False

    optional = StoredDesign.optional | {"questionnaire", "comment"}

    @field_validator("questionnaire")
    @classmethod
    def _can_be_asked(cls, questions: list[Question]) -> list[Question]:
        refuse_repeats([question.name for question in questions])
        for question in questions:
            if question.needs_one_text:
                raise ValueError(
                    f"{question.name!r} is about a description, and the questionnaire shows none"
                )
            if getattr(question, "required", False):
                raise ValueError(f"{question.name!r} cannot be required, since workers may skip any question")
        return questions

    @property
    def has_questionnaire(self) -> bool:
        return bool(self.questionnaire or self.comment)
