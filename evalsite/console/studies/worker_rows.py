"""The workers of a study or game as rows, a page at a time."""

import time
from collections.abc import Collection
from typing import Any

from django.core.paginator import Page
from django.http import HttpRequest

from evalsite.console.pages import paged
from evalsite.crowd.names import pseudonym
from evalsite.game import quality as game_quality
from evalsite.game.models import Game
from evalsite.game.progress import players_of
from evalsite.crowd.models import Subject
from evalsite.storage.caches import REPORTS
from evalsite.studies import quality
from evalsite.studies.assignments import assignments_of
from evalsite.studies.models import Study

Row = dict[str, Any]

ON_A_PAGE = 100
FEW = 300
"""Measuring reads every answer. Of more workers than this, only those on show are measured at each visit."""
ORDER_MINUTES = 10


def roster_of(subject: Subject) -> list[Row]:
    """Everybody, in the order of joining, with nothing that takes measuring."""
    people = subject.players if isinstance(subject, Game) else subject.workers
    simulated = isinstance(subject, Study) and subject.simulated
    return [
        row | {"worker": pseudonym(row["number"], simulated)}
        for row in map(dict[str, Any], people.order_by("number").values("number", "excluded", "erased"))
    ]


def page_of(request: HttpRequest, subject: Subject, roster: list[Row], sort: str) -> tuple["Page[Row]", bool]:
    """With whether its order may be some minutes old."""
    if isinstance(subject, Game) or len(roster) <= FEW:
        return paged(request, _sorted(_rows_of(subject), sort), ON_A_PAGE), False
    if is_kept := (key := sort.removeprefix("-")) != "worker":
        measured = _measured_lately(subject)
        roster = [{key: measured.get(each["worker"], {}).get(key)} | each for each in roster]
    page = paged(request, _sorted(roster, sort), ON_A_PAGE)
    rows = {row["worker"]: row for row in _rows_of(subject, [each["number"] for each in page])}
    page.object_list = [rows[each["worker"]] for each in page]
    return page, is_kept


def _measured_lately(study: Study) -> dict[str, Row]:
    state = ("workers", study.key, time.time() // (60 * ORDER_MINUTES))
    return REPORTS.kept(lambda: state, lambda: {row["worker"]: row for row in _rows_of(study)})


def _sorted(rows: list[Row], sort: str) -> list[Row]:
    """What could not be measured comes last in either direction."""
    key, descends = sort.removeprefix("-"), sort.startswith("-")
    # By their text, w10000 would come before w1001.
    if key == "worker":
        return rows[::-1] if descends else rows
    known = sorted((row for row in rows if row[key] is not None), key=lambda row: row[key], reverse=descends)
    return known + [row for row in rows if row[key] is None]


def _rows_of(subject: Subject, numbers: Collection[int] | None = None) -> list[Row]:
    rows = _players(subject) if isinstance(subject, Game) else _workers(subject, numbers)
    for row in rows:
        row["passing"] = row["checks_passed"] / row["checks"] if row["checks"] else None
        state = "withdrew" if row["withdrew"] else row["state"]
        standing = state + ", unconfirmed" * row["unconfirmed"] + ", erased" * row["erased"]
        row["standing"] = "excluded" if row["excluded"] else standing
    return rows


def _players(game: Game) -> list[Row]:
    # Somebody may join between the two readings.
    pairs = zip(players_of(game), game_quality.quality_of(game), strict=False)
    return [
        who
        | measures
        | {"worker": who["player"], "state": "finished" if who["code"] else "unfinished"}
        | dict.fromkeys(("played", "points") if measures["erased"] else ())
        for who, measures in pairs
    ]


def _workers(study: Study, numbers: Collection[int] | None) -> list[Row]:
    rows = {
        row["worker"]: row | {"state": "", "minutes": None, "code": ""}
        for row in quality.quality_of(study, numbers)
    }
    for sitting in assignments_of(study, numbers):
        if row := rows.get(sitting["worker"]):
            row["state"] = sitting["state"]
            if sitting["code"]:
                row["minutes"] = (row["minutes"] or 0) + sitting["minutes"]
                row["code"] = f"{row['code']} {sitting['code']}".strip()
    return list(rows.values())
