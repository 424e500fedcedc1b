"""A target's judgments, ready to draw. This needs pandas, so views import it only when called."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from django.urls import reverse

from analysis.studies.cells import Opened
from analysis.studies.measures import Measure, question_measure, questions_of
from analysis.tables import MISSING, number
from evalsite.game.models import Game
from evalsite.reports.columns import BOX
from evalsite.studies.models import Study

Card = dict[str, Any]
Rows = list[dict[Any, Any]]
LETTERS = 28
"""Marks and labels are sized so that this many span the picture."""
OUTCOMES = {"success": "Hit", "miss": "Miss", "timeout": "Timeout", "reported": "Reported"}


def cards_of(
    subject: Study | Game, design: Mapping[str, Any], opened: Opened, targets: list[str], measure: Measure
) -> list[Card]:
    scenes = _game_scenes(subject, targets) if isinstance(subject, Game) else _study_scenes(subject, targets)
    side_of = {"locate": _located, "rate-set": _rated_set, "game": _clicked}[design["task"]]
    cards = []
    for target in targets:
        rows = opened.rows[opened.rows["ref_id"] == target]
        sides = []
        for system in opened.values.columns:
            side = side_of(rows[rows["system"] == system].to_dict("records"), design)
            # The verdict says as much of a measure that a quorum decides.
            value = "" if measure.votes else measure.printed(opened.values[system][target])
            sides.append(side | {"system": system, "value": value})
        cards.append(scenes[target] | {"sides": sides, "category": rows["category"].iloc[0]})
    return cards


def _scene(name: str, picture: int, width: int, height: int, box: list[float]) -> Card:
    src = reverse("dataset-picture", args=[picture])
    return {"name": name, "src": src, "width": width, "height": height, "box": box, "unit": width / LETTERS}


def _study_scenes(study: Study, ids: list[str]) -> dict[str, Card]:
    targets = study.targets.filter(source__source_id__in=ids)
    rows = targets.values_list("source__source_id", "picture", "width", "height", "box")
    return {row[0]: _scene(f"Target {row[0]}", *row[1:]) for row in rows}


def _game_scenes(game: Game, ids: list[str]) -> dict[str, Card]:
    targets = game.targets.filter(object__source_id__in=ids).select_related("object", "picture")
    return {
        each.object.source_id: _scene(
            f"Object {each.object.source_id}",
            each.picture.pk,
            each.picture.width,
            each.picture.height,
            each.object.box,
        )
        for each in targets
    }


def _mark(place: int, hit: bool, x: float, y: float, **more: Any) -> Card:
    return {"place": place, "kind": "hit" if hit else "miss", "x": x, "y": y, **more}


def _beside(row: Mapping[str, Any], place: int, workers: int) -> tuple[float, float]:
    """Where a box's label hides neither the object nor the labels of like boxes."""
    line = 1.3 * row["image_width"] / LETTERS
    right = row["box_x"] + row["box_width"] + line / 3
    x = right if right + 2 * line < row["image_width"] else max(0, row["box_x"] - 2 * line)
    return x, max(0, min(row["box_y"], row["image_height"] - (workers + 0.3) * line)) + place * line


def _located(rows: Rows, design: Mapping[str, Any]) -> Card:
    outcomes: list[str] = [
        "Not found" if pd.isna(row["box_x"]) else "Hit" if row["hit"] else "Miss" for row in rows
    ]
    lines = [
        ("Box", outcomes),
        ("IoU", [MISSING if pd.isna(row["box_x"]) else number(row["iou"]) for row in rows]),
        *(_ratings(rows, question) for question in questions_of(design)),
    ]
    success = rows[0]["success"]
    return {
        "text": rows[0]["text"],
        "verdict": f"{'Success' if success else 'Failure'}: {outcomes.count('Hit')} of {len(rows)} hit",
        "badge": "done" if success else "failed",
        "boxes": [
            _mark(
                place,
                row["hit"],
                label=_beside(row, place, len(rows)),
                **{side: row[f"box_{side}"] for side in BOX},
            )
            for place, row in enumerate(rows, 1)
            if not pd.isna(row["box_x"])
        ],
        "workers": [row["worker"] for row in rows],
        "lines": lines,
    }


def _ratings(rows: Rows, question: Mapping[str, Any]) -> tuple[str, list[str]]:
    measure = question_measure(question)
    values = [int(row[measure.column]) for row in rows]
    return measure.label, [measure.points[value] if measure.is_share else str(value) for value in values]


def _rated_set(rows: Rows, design: Mapping[str, Any]) -> Card:
    members = []
    for member in range(1, design["set_size"] + 1):
        votes = [row[f"unambiguous_{member}"] for row in rows]
        passed = sum(votes) >= design["quorum"]
        members.append((rows[0][f"text_{member}"], passed, ["Yes" if vote else "No" for vote in votes]))
    return {
        "verdict": f"Quality: {rows[0]['quality']} of {design['set_size']} pass",
        "members": members,
        "workers": [row["worker"] for row in rows],
        "lines": [_ratings(rows, question) for question in questions_of(design)],
    }


def _clicked(rows: Rows, design: Mapping[str, Any]) -> Card:
    outcomes = [
        "Not found" if row["outcome"] == "miss" and pd.isna(row["click_x"]) else OUTCOMES[row["outcome"]]
        for row in rows
    ]
    return {
        "text": rows[0]["text"],
        "verdict": f"{outcomes.count('Hit')} of {len(rows)} hit",
        "clicks": [
            _mark(place, row["hit"], row["click_x"], row["click_y"])
            for place, row in enumerate(rows, 1)
            if not pd.isna(row["click_x"])
        ],
        "workers": [row["worker"] for row in rows],
        "lines": [("Click", outcomes), ("Seconds", [number(row["seconds_to_answer"]) for row in rows])],
    }
