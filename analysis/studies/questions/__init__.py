"""The analysis of each type of question: a module with a subclass of `base.Question`."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, cast

from analysis.stats.families import LEVEL
from analysis.studies.questions.base import Question

TYPES = {
    "scale": "analysis.studies.questions.scale.Scale",
    "choice": "analysis.studies.questions.choice.Choice",
    "choices": "analysis.studies.questions.choices.Choices",
    "text": "analysis.studies.questions.text.FreeText",
    "words": "analysis.studies.questions.words.Words",
}


def question_of(asked: Mapping[str, Any], level: float = LEVEL) -> Question:
    """Make the question that an entry of a design's `questions` describes."""
    if (kind := asked.get("type", "scale")) not in TYPES:
        raise ValueError(
            f"There is no type of question named {kind!r}. This version has: {', '.join(TYPES)}."
        )
    question = cast(Question, resolve_name(TYPES[kind])(asked))
    question.level = level
    return question
