"""Counts of the answers to a study's questionnaire, made coarse enough that nobody can be picked out.

An export lists every worker, so a count near the total says as much about each of them as a count near zero.
Every count that is given is therefore at least SMALLEST, and at least that far below the total.
"""

from collections.abc import Mapping
from typing import Any, TypedDict

import pandas as pd

SMALLEST = 5
FILE = "questionnaire.csv"
RULE = f"Answers are merged or hidden wherever a count would set apart fewer than {SMALLEST} workers."
README_ROW = f"| `{FILE}` | counts of the answers to the questionnaire; empty until the study is closed |\n"
COLUMNS = {
    "question": ("text", "The question's name. study.json has its wording."),
    "answer": ("text", f"The answer, or the answers that were merged. {RULE}"),
    "workers": ("integer", "How many workers gave it. Empty where that is hidden."),
    "asked": ("integer", "How many were asked, of the workers whose work counts and who have not withdrawn."),
    "simulated": ("true/false", "True if programs, not people, gave the answers."),
}


class Count(TypedDict):
    answers: list[str]
    or_none: bool
    """Whether it includes those who skipped the question."""
    workers: int | None
    """None if it is hidden."""


def merged_counts(counts: Mapping[str, int], total: int) -> list[Count]:
    """Give the counts of a question with one answer. They add up to the total, so none can just be hidden.

    Rare answers are merged with skips, and then so is the next rarest until that group is large enough.
    """
    shown = {label: count for label, count in counts.items() if count >= SMALLEST}
    if shown and total - sum(shown.values()) < SMALLEST:
        del shown[min(shown, key=shown.__getitem__)]
    rest = total - sum(shown.values()) if shown else None
    own = [Count(answers=[label], or_none=False, workers=count) for label, count in shown.items()]
    return [
        *own,
        Count(answers=[label for label in counts if label not in shown], or_none=True, workers=rest),
    ]


def separate_counts(counts: Mapping[str, int], none: tuple[str, int], total: int) -> list[Count]:
    """Give the counts of a question with several answers. They have no known sum, so hiding is enough.

    `none` is the label and count for none of them. Nobody is in both that and another count, so it is hidden
    if subtracting the two from the total would leave few.
    """
    shown = {label: n for label, n in counts.items() if SMALLEST <= n <= total - SMALLEST}
    if SMALLEST <= none[1] <= total - max(shown.values(), default=0) - SMALLEST:
        shown[none[0]] = none[1]
    return [Count(answers=[label], or_none=False, workers=shown.get(label)) for label in (*counts, none[0])]


def label_of(count: Count) -> str:
    return " or ".join([*(f"“{each}”" for each in count["answers"]), *["no answer"] * count["or_none"]])


def table_of(study: Mapping[str, Any]) -> pd.DataFrame:
    """Give an export's table, with a row for each count that its study.json has."""
    found = study.get("questionnaire", {})
    rows = [
        (question["name"], label_of(count), count["workers"], found["workers"], study["simulated"])
        for question in found.get("questions", ())
        for count in question["counts"] or ()
    ]
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype({"workers": "Int64"})
