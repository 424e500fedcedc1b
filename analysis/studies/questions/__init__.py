"""The analysis of each type of question: a module with a subclass of `base.Question`."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, cast

from analysis.studies.questions.base import Question

TYPES = {"scale": "analysis.studies.questions.scale.Scale"}


def question_of(asked: Mapping[str, Any]) -> Question:
    """Make the question that an entry of a design's `questions` describes."""
    if (kind := asked.get("type", "scale")) not in TYPES:
        raise ValueError(
            f"There is no type of question named {kind!r}. This version has: {', '.join(TYPES)}."
        )
    return cast(Question, resolve_name(TYPES[kind])(asked))
