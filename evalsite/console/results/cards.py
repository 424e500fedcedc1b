"""A target's judgments, ready to draw. This needs pandas, so views import it only when called."""

from collections.abc import Mapping
from typing import Any

from django.urls import reverse

from analysis.studies.cells import LETTERS, Opened
from analysis.studies.measures import Measure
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
            own = rows[rows["system"] == system].to_dict("records")
            side: Card = {"text": own[0].get("text"), "workers": [row["worker"] for row in own]}
            side["wave"] = own[0].get("wave")
            side |= task.card(own)
            if not task.rates_some or own[0].get("rated", True):
                side["lines"] += [each.line([row[each.column] for row in own]) for each in task.questions]
            # The verdict says as much of a measure that a quorum decides.
            value = "" if measure.votes else measure.printed(opened.values[system][target])
            sides.append(side | {"system": system, "value": value})
        cards.append(scenes[target] | {"sides": sides, "category": rows["category"].iloc[0]})
    return cards


def _scenes(subject: Subject, ids: list[str]) -> dict[str, Card]:
    pages = pages_of(subject)
    return {
        key: {"name": f"{pages.target_noun} {key}", "src": reverse("dataset-picture", args=[picture])}
        | {"box": box, "width": width, "height": height, "unit": width / LETTERS}
        for key, picture, width, height, box in pages.scenes(subject, ids)
    }
