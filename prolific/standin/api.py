"""The routes that our client calls, with Prolific's paging and errors as they look on the wire."""

import json
import re
from collections.abc import Callable, Sequence
from http import HTTPStatus
from typing import Any, NamedTuple
from urllib.parse import urlencode

from pydantic import ValidationError
from pydantic_core import to_json

from marketplace.money import to_cents
from marketplace.standin import Request, Response
from prolific.standin import bodies, eligibility, studies, submissions
from prolific.standin.account import WORKSPACE, Account, ApiError, found

LARGEST_PAGE = 100


def _workspaces(account: Account, query: dict[str, str]) -> object:
    keys, asked = [*account.other_workspaces, WORKSPACE], bodies.Window.model_validate(query)
    chosen = keys[asked.offset :][: min(asked.limit, LARGEST_PAGE)]
    return {"results": [{"id": key, "title": "Stand-in"} for key in chosen]}


def _projects(account: Account, query: dict[str, str], key: str) -> object:
    projects = found({other: {} for other in account.other_workspaces} | {WORKSPACE: account.projects}, key)
    return _page([{"id": project, "title": title} for project, title in projects.items()], query)


def _project(account: Account, _: object, key: str) -> object:
    return {"id": key, "title": found(account.projects, key), "workspace": WORKSPACE}


def _balance(account: Account, _: object, key: str) -> object:
    total = to_cents(found({WORKSPACE: account.balance}, key))
    return {"currency_code": account.currency, "total_balance": total, "available_balance": account.available}


def _studies(account: Account, query: dict[str, str], project: str) -> object:
    found(account.projects, project)
    rows = [study for study in account.studies.values() if study.fields["project"] == project]
    return _page([studies.shown(account, study) for study in rows], query)


def _submissions(account: Account, query: dict[str, str]) -> object:
    rows = found(account.studies, query.get("study", "")).submissions
    return _page([submissions.listed(row) for row in rows], query)


def _page(rows: Sequence[object], query: dict[str, str]) -> object:
    asked = bodies.Paging.model_validate(query)
    size = min(asked.page_size, LARGEST_PAGE)
    start = (asked.page - 1) * size
    if start and start >= len(rows):
        raise ApiError("Invalid page.", 404)
    ordered = rows[::-1] if query.get("ordering", "").startswith("-") else rows
    following = "?" + urlencode(query | {"page": asked.page + 1}) if start + size < len(rows) else None
    return {
        "results": ordered[start : start + size],
        "_links": {"next": {"href": following}},
        "meta": {"count": len(rows)},
    }


class Route(NamedTuple):
    operation: str
    pattern: str
    handler: Callable[..., object]
    """Takes the account, the query of a GET or else the body, and any id in the path."""
    status: int = 200


ROUTES = [
    Route("list_workspaces", "GET workspaces", _workspaces),
    Route("list_projects", "GET workspaces/ID/projects", _projects),
    Route("get_balance", "GET workspaces/ID/balance", _balance),
    Route("get_project", "GET projects/ID", _project),
    Route("list_filters", "GET filters", lambda *_: {"results": eligibility.offered()}),
    Route("list_studies", "GET projects/ID/studies", _studies),
    Route("create_study", "POST studies", studies.create, 201),
    Route("get_study", "GET studies/ID", studies.get),
    Route("update_study", "PATCH studies/ID", studies.update),
    Route("delete_study", "DELETE studies/ID", studies.delete),
    Route("transition_study", "POST studies/ID/transition", studies.transition),
    Route("list_submissions", "GET submissions", _submissions),
    Route("get_submission", "GET submissions/ID", submissions.get),
    Route("transition_submission", "POST submissions/ID/transition", submissions.decide),
    Route("prepare_bonus", "POST submissions/bonus-payments", submissions.prepare_bonuses, 201),
    Route("pay_bonus", "POST bulk-bonus-payments/ID/pay", submissions.pay_bonuses, 202),
]


def route_of(request: Request) -> tuple[Route, tuple[str, ...]] | None:
    line = f"{request.method} {request.path.removeprefix('/api/v1/')}"
    for route in ROUTES:
        if match := re.fullmatch(route.pattern.replace("ID", "([^/]+)") + "/", line):
            return route, match.groups()
    return None


def answer(account: Account, request: Request) -> Response:
    if not re.fullmatch(r"Token \S+", request.headers.get("authorization", "")):
        return error(401, "Authentication credentials were not provided.")
    if not (routed := route_of(request)):
        return error(404, "Not found.")
    route, ids = routed
    try:
        given = request.query if request.method == "GET" else _body(request)
        return Response(route.status, to_json(route.handler(account, given, *ids)))
    except ApiError as refusal:
        return error(refusal.status, refusal.detail)
    except ValidationError as invalid:
        return error(400, {".".join(map(str, e["loc"])): [e["msg"] + "."] for e in invalid.errors()})


def error(status: int, detail: object) -> Response:
    fields = {"status": status, "error_code": status, "title": HTTPStatus(status).phrase, "detail": detail}
    return Response(status, to_json({"error": fields}))


def _body(request: Request) -> dict[str, Any]:
    try:
        body = json.loads(request.body or b"{}")
    except ValueError:
        body = None
    if not isinstance(body, dict):
        raise ApiError("The body must be a JSON object.")
    return body
