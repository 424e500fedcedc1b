"""The keys of a design that list questions, and how the form shows one question."""

from typing import NamedTuple

from django import forms

from evalsite.studies.questions import DEFAULT_TYPE, TYPES, question_class


class QuestionList(NamedTuple):
    section: str
    prefix: str
    """How the names of its rows' fields begin."""
    has_texts: bool
    """Whether its questions are about a description."""

    def spare_types(self) -> list[str]:
        """Name the type of each empty row, by which a question is added."""
        names = [DEFAULT_TYPE] * self.has_texts + list(TYPES)
        return [name for name in names if self.has_texts or not question_class(name).needs_one_text]


LISTS = {
    "questions": QuestionList("Questions", "q", has_texts=True),
    "questionnaire": QuestionList("Questionnaire", "e", has_texts=False),
}


class QuestionRow(NamedTuple):
    title: str
    """Of its type."""
    fields: list[forms.BoundField]
    """The question's text comes first."""

    @property
    def has_errors(self) -> bool:
        return any(field.errors for field in self.fields)

    @property
    def is_spare(self) -> bool:
        return not (self.fields[0].value() or self.has_errors)
