"""A target's judgments, ready to draw. This needs pandas, so views import it only when called."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.urls import reverse

from analysis.studies.cells import LETTERS, Opened
from analysis.studies.measures import Measure, Row
from analysis.studies.questions.base import Question
from analysis.studies.task import TaskResults
from analysis.tasks import results_of
from evalsite.console.kinds import pages_of
from evalsite.crowd.models import Subject

Card = dict[str, Any]


def cards_of(
    subject: Subject, design: Mapping[str, Any], opened: Opened, targets: list[str], measure: Measure
) -> list[Card]:
    scenes, task = _scenes(subject, targets), results_of(design)
    cards = []
    for target in targets:
        rows = opened.rows[opened.rows["ref_id"] == target]
        sides = []
        for system in opened.values.columns:
            own: list[Any] = rows[rows["system"] == system].to_dict("records")
            side: Card = {"text": own[0].get("text"), "workers": [row["worker"] for row in own]}
            side["wave"] = own[0].get("wave")
            side |= task.card(own)
            answered = side.pop("asked", own)
            is_rated = not task.rates_some or own[0].get("rated", True)
            asked = [each for each in task.questions if answered and (is_rated or not each.follows)]
            side["lines"] += [each.line(answered) for each in asked if each.is_brief]
            side["answers"] = [_answers(each, answered) for each in asked if not each.is_brief]
            # The verdict says as much of a measure that a quorum decides.
            value = "" if measure.votes else measure.printed(opened.values[system][target])
            sides.append(side | {"system": system, "value": value})
        cards.append(scenes[target] | {"sides": sides, "category": rows["category"].iloc[0]})
    return cards


def _answers(question: Question, rows: Sequence[Row]) -> Card:
    heading, given = question.line(rows)
    said = [(place, answer) for place, answer in enumerate(given, start=1) if answer]
    return {"heading": heading, "marks": question.marks(rows), "said": said}


def about_question(opened: Opened, task: TaskResults, question: Question) -> Opened:
    """Keep the targets of one system's cell that got a question, with the most to read first."""
    rows = task.asked(opened.rows).dropna(subset=list(question.meanings), how="all")
    given: dict[str, list[Any]] = {}
    for row in rows.filter(["ref_id", *question.meanings]).to_dict("records"):
        given.setdefault(row["ref_id"], []).append(row)
    order = sorted(given, key=lambda target: (-question.interest(given[target]), target))
    return Opened(rows, opened.values.loc[order], {"Targets": str(len(order)), "Judgments": str(len(rows))})


def _scenes(subject: Subject, ids: list[str]) -> dict[str, Card]:
    pages = pages_of(subject)
    return {
        key: {"name": f"{pages.target_noun} {key}", "src": reverse("dataset-picture", args=[picture])}
        | {"box": box, "width": width, "height": height, "unit": width / LETTERS}
        for key, picture, width, height, box in pages.scenes(subject, ids)
    }
