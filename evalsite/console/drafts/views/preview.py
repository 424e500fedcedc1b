"""A draft on the real worker's or player's page. The browser holds the visit, signed, so none is stored."""

import hashlib
import json
from typing import Any

from django.core import signing
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.urls import reverse
from django.views.decorators.http import require_POST
from pydantic import BaseModel

from analysis.messages import on_page
from evalsite.console.drafts.views.draft import of_draft
from evalsite.console.kinds import pages_of
from evalsite.console.pages import subject_named
from evalsite.crowd.api import read_body
from evalsite.crowd.errors import Refusal
from evalsite.crowd.languages.pages import render_page
from evalsite.crowd.languages.wording import Wording, speaking
from evalsite.crowd.lifecycle import plan_for
from evalsite.crowd.models import Subject
from evalsite.crowd.preview import Sitting
from evalsite.crowd.subjects import kind_of
from evalsite.crowd.views import POLICY
from evalsite.errors import InputError


class Call(BaseModel):
    name: str
    body: dict[str, Any] = {}
    sitting: str = ""


@of_draft
def page(request: HttpRequest, draft: Subject) -> HttpResponse:
    told = {
        "calls": reverse("draft-preview-call", args=[draft.name]),
        "back": reverse("draft", args=[draft.name]),
        "csrf": get_token(request),
    }
    template, context = kind_of(draft).page(draft)
    response = HttpResponse(render_page(Wording(draft.design), template, context | {"preview": told}))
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
        with speaking(lambda: Wording(draft.design)):
            reply = pages_of(draft).answer_preview(draft, sitting, asked.name, asked.body)
    except signing.BadSignature:
        return JsonResponse(
            {"error": "token", "message": "The draft has changed, so the preview starts again."}
        )
    except InputError as error:
        return JsonResponse({"error": "closed", "message": on_page(error)}, status=409)
    except Refusal as refusal:
        return JsonResponse({"error": refusal.code, "message": str(refusal)}, status=refusal.status)
    return JsonResponse(reply | {"token": "preview", "sitting": signing.dumps(sitting, salt=salt)})


def _address_of(picture: int) -> str:
    return reverse("dataset-picture", args=[picture])


def _begin(draft: Subject) -> Sitting:
    if draft.state != Subject.State.DRAFT:
        raise InputError("It has been opened meanwhile, so there is no draft to preview.")
    return pages_of(draft).begin_preview(plan_for(draft), _address_of)
