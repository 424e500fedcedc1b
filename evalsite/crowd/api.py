"""What the JSON endpoints of studies and games share. Tokens travel in a header, never in a cookie."""

import logging
from collections.abc import Callable
from functools import partial, wraps
from typing import Any, TypeVar

from django.contrib.auth.decorators import login_not_required
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.utils.translation import gettext
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from evalsite.crowd.design import Text
from evalsite.crowd.errors import Refusal, invalid
from evalsite.crowd.languages.lookup import wording_by_key, wording_by_token
from evalsite.crowd.languages.wording import Wording, speaking

Handler = Callable[[HttpRequest], dict[str, Any]]
View = Callable[[HttpRequest], HttpResponseBase]
Body = TypeVar("Body", bound=BaseModel)

UNCACHED = {"Cache-Control": "no-store"}
RETRY_SECONDS = 3

logger = logging.getLogger(__name__)


class Joining(BaseModel):
    model_config = ConfigDict(strict=True)
    key: Text
    consent: bool
    nonce: Text | None = Field(default=None, min_length=16, max_length=200)
    simulation: str = ""


def endpoint(method: str, by_key: Callable[[str], Wording] = wording_by_key) -> Callable[[Handler], View]:
    """Make a view that answers in the caller's language. `by_key` finds that from a newcomer's key."""

    def decorate(handler: Handler) -> View:
        @login_not_required
        @csrf_exempt
        @require_http_methods([method])
        @wraps(handler)
        def view(request: HttpRequest) -> HttpResponseBase:
            with speaking(partial(_wording_for, request, by_key)):
                return _answer(handler, request)

        return view

    return decorate


def _wording_for(request: HttpRequest, by_key: Callable[[str], Wording]) -> Wording:
    try:
        return by_key(Joining.model_validate_json(request.body).key)
    except ValidationError:
        return wording_by_token(bearer_token(request))


def _answer(handler: Handler, request: HttpRequest) -> JsonResponse:
    try:
        return JsonResponse(handler(request), headers=UNCACHED)
    except Refusal as refusal:
        return _refuse(refusal)
    except (OperationalError, InterfaceError) as error:
        # The database is away or its disk is full. Either may pass, and pages try again without showing this.
        logger.error("A worker was asked to try again: %s", str(error).partition("\n")[0])
        return _refuse(Refusal("unavailable", "Nothing can be saved just now. Try again.", 503))


def _refuse(refusal: Refusal) -> JsonResponse:
    headers = UNCACHED | ({"Retry-After": str(RETRY_SECONDS)} if refusal.status in (429, 503) else {})
    body = {"error": refusal.code, "message": str(refusal)}
    return JsonResponse(body, status=refusal.status, headers=headers)


def read_body(request: HttpRequest, shape: type[Body]) -> Body:
    try:
        return shape.model_validate_json(request.body)
    except ValidationError as error:
        problem = error.errors()[0]
        raise invalid(f"{'.'.join(map(str, problem['loc'])) or 'body'}: {problem['msg']}.") from error


def consented(request: HttpRequest) -> Joining:
    body = read_body(request, Joining)
    if not body.consent:
        raise invalid(gettext("You can take part only if you consent."))
    return body


def bearer_token(request: HttpRequest) -> str:
    return str(request.META.get("HTTP_AUTHORIZATION", "")).removeprefix("Bearer ")


def address_of(request: HttpRequest) -> str:
    return str(request.META.get("REMOTE_ADDR") or "")
