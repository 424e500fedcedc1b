"""A draft on the real worker's or player's page. The browser holds the visit, signed, so none is stored."""

import hashlib
import json
import time
from typing import Any

from django.core import signing
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST
from pydantic import BaseModel, ValidationError

from evalsite.console.drafts.views.draft import of_draft
from evalsite.console.pages import subject_named
from evalsite.crowd.api import read_body
from evalsite.crowd.errors import Refusal, invalid
from evalsite.crowd.preview import Sitting
from evalsite.crowd.views import POLICY
from evalsite.errors import InputError
from evalsite.game import draw as game_planning
from evalsite.game import preview as game_preview
from evalsite.game.design import GameDesign
from evalsite.game.models import Game
from evalsite.game.moves import messages
from evalsite.game.views import game_context
from evalsite.studies import draw, preview
from evalsite.studies.api import Answering
from evalsite.studies.models import Study
from evalsite.studies.tasks import task_of
from evalsite.studies.views import study_context


class Call(BaseModel):
    name: str
    body: dict[str, Any] = {}
    sitting: str = ""


@of_draft
def page(request: HttpRequest, draft: Study | Game) -> HttpResponse:
    told = {
        "calls": reverse("draft-preview-call", args=[draft.name]),
        "back": reverse("draft", args=[draft.name]),
        "csrf": get_token(request),
    }
    if isinstance(draft, Game):
        response = render(request, "game/play.html", game_context(draft) | {"preview": told})
    else:
        response = render(request, "studies/worker.html", study_context(draft) | {"preview": told})
    response["Content-Security-Policy"] = POLICY
    return response


@require_POST
def call(request: HttpRequest, name: str) -> HttpResponse:
    draft = subject_named(name)
    # A visit that began before an edit would mix two designs.
    salt = hashlib.sha256(json.dumps([draft.key, draft.design], sort_keys=True).encode()).hexdigest()
    try:
        asked = read_body(request, Call)
        joins = asked.name.endswith("join")
        sitting = _begin(draft) if joins else signing.loads(asked.sitting, salt=salt)
        reply = _play(draft, sitting, asked) if isinstance(draft, Game) else _work(draft, sitting, asked)
    except signing.BadSignature:
        return JsonResponse(
            {"error": "token", "message": "The draft has changed, so the preview starts again."}
        )
    except InputError as error:
        return JsonResponse({"error": "closed", "message": str(error)}, status=409)
    except Refusal as refusal:
        return JsonResponse({"error": refusal.code, "message": str(refusal)}, status=refusal.status)
    return JsonResponse(reply | {"token": "preview", "sitting": signing.dumps(sitting, salt=salt)})


def _address_of(picture: int) -> str:
    return reverse("dataset-picture", args=[picture])


def _begin(draft: Study | Game) -> Sitting:
    if draft.state != Study.State.DRAFT:
        raise InputError("It has been opened meanwhile, so there is no draft to preview.")
    if isinstance(draft, Game):
        return game_preview.begin(game_planning.make_plan(GameDesign(**draft.design)), _address_of)
    return preview.begin(draw.make_plan(task_of(draft.design)), _address_of)


def _work(draft: Study, sitting: Sitting, asked: Call) -> dict[str, Any]:
    task = task_of(draft.design)
    if asked.name == "answer":
        try:
            given = Answering.model_validate(asked.body)
        except ValidationError:
            raise invalid("This is not an answer.") from None
        sitting |= preview.answer(task, sitting, given.step, given.answer)
    return {"step": preview.step_of(task, sitting)}


def _play(draft: Game, sitting: Sitting, asked: Call) -> dict[str, Any]:
    rules, now = GameDesign(**draft.design), time.time()
    if asked.name != "move":
        return {}
    try:
        move = messages.validate_python(asked.body)
    except ValidationError:
        raise invalid("This is not a move.") from None
    return {
        "told": game_preview.play(rules, sitting, move, now) or game_preview.state_of(rules, sitting, now)
    }
