"""The workers of a study or game as rows, a page at a time."""

import time
from collections.abc import Collection

from django.core.paginator import Page
from django.http import HttpRequest

from evalsite.console.kinds import Row, pages_of
from evalsite.console.pages import paged
from evalsite.crowd.models import Subject
from evalsite.crowd.names import pseudonym
from evalsite.storage.caches import REPORTS

ON_A_PAGE = 100
FEW = 300
"""Measuring reads every answer. Of more workers than this, only those on show are measured at each visit."""
ORDER_MINUTES = 10


def roster_of(subject: Subject) -> list[Row]:
    """List everybody, in the order of joining, with nothing that takes measuring."""
    people = subject.members.order_by("number").values("number", "excluded", "erased")
    return [{**row, "worker": pseudonym(row["number"], subject.simulated)} for row in people]


def page_of(request: HttpRequest, subject: Subject, roster: list[Row], sort: str) -> tuple["Page[Row]", bool]:
    """Give a page of rows, and whether its order may be some minutes old."""
    if not pages_of(subject).measures_singly or len(roster) <= FEW:
        return paged(request, _sorted(_rows_of(subject), sort), ON_A_PAGE), False
    if is_kept := (key := sort.removeprefix("-")) != "worker":
        measured = _measured_lately(subject)
        roster = [{key: measured.get(each["worker"], {}).get(key)} | each for each in roster]
    page = paged(request, _sorted(roster, sort), ON_A_PAGE)
    rows = {row["worker"]: row for row in _rows_of(subject, [each["number"] for each in page])}
    page.object_list = [rows[each["worker"]] for each in page]
    return page, is_kept


def _measured_lately(subject: Subject) -> dict[str, Row]:
    state = ("workers", subject.key, time.time() // (60 * ORDER_MINUTES))
    return REPORTS.kept(lambda: state, lambda: {row["worker"]: row for row in _rows_of(subject)})


def _sorted(rows: list[Row], sort: str) -> list[Row]:
    """Sort the rows, with what could not be measured last in either direction."""
    key, descends = sort.removeprefix("-"), sort.startswith("-")
    # By their text, w10000 would come before w1001.
    if key == "worker":
        return rows[::-1] if descends else rows
    known = sorted((row for row in rows if row[key] is not None), key=lambda row: row[key], reverse=descends)
    return known + [row for row in rows if row[key] is None]


def _rows_of(subject: Subject, numbers: Collection[int] | None = None) -> list[Row]:
    rows = pages_of(subject).rows(subject, numbers)
    for row in rows:
        row["passing"] = row["checks_passed"] / row["checks"] if row["checks"] else None
        state = "withdrew" if row["withdrew"] else row["state"]
        standing = state + ", unconfirmed" * row["unconfirmed"] + ", erased" * row["erased"]
        row["standing"] = "excluded" if row["excluded"] else standing
    return rows
