"""The worker protocol over HTTP. Tokens travel in a header, so there is no cookie to forge a request with."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from evalsite.studies import protocol
from evalsite.studies.design import Text
from evalsite.studies.refusal import Refusal, invalid

Handler = Callable[[HttpRequest], dict[str, Any]]
View = Callable[[HttpRequest], HttpResponseBase]
Body = TypeVar("Body", bound=BaseModel)


class Joining(BaseModel):
    model_config = ConfigDict(strict=True)
    key: Text
    consent: bool
    nonce: Text | None = Field(default=None, min_length=16, max_length=200)
    simulation: str = ""


class Answering(BaseModel):
    model_config = ConfigDict(strict=True)
    step: Text
    answer: dict[str, Any]
    seconds: float | None = None

    @field_validator("seconds", mode="before")
    @classmethod
    def _plausible(cls, seconds: Any) -> Any:
        """A browser's clock going wrong is no reason to lose the answer."""
        return seconds if type(seconds) in (int, float) and 0 <= seconds < 1e8 else None


def endpoint(method: str) -> Callable[[Handler], View]:
    def decorate(handler: Handler) -> View:
        @login_not_required
        @csrf_exempt
        @never_cache
        @require_http_methods([method])
        @wraps(handler)
        def view(request: HttpRequest) -> HttpResponseBase:
            try:
                return JsonResponse(handler(request))
            except Refusal as refusal:
                return JsonResponse({"error": refusal.code, "message": str(refusal)}, status=refusal.status)

        return view

    return decorate


def read_body(request: HttpRequest, shape: type[Body]) -> Body:
    try:
        return shape.model_validate_json(request.body)
    except ValidationError as error:
        problem = error.errors()[0]
        raise invalid(f"{'.'.join(map(str, problem['loc'])) or 'body'}: {problem['msg']}.") from error


def consented(request: HttpRequest) -> Joining:
    body = read_body(request, Joining)
    if not body.consent:
        raise invalid("You can take part only if you consent.")
    return body


def bearer_token(request: HttpRequest) -> str:
    return request.headers.get("Authorization", "").removeprefix("Bearer ")


@endpoint("POST")
def join(request: HttpRequest) -> dict[str, Any]:
    body = consented(request)
    token, first = protocol.join(body.key, body.nonce, body.simulation)
    return {"token": token, "step": first}


@endpoint("GET")
def step(request: HttpRequest) -> dict[str, Any]:
    return {"step": protocol.current_step(bearer_token(request))}


@endpoint("POST")
def answer(request: HttpRequest) -> dict[str, Any]:
    body = read_body(request, Answering)
    return {"step": protocol.answer(bearer_token(request), body.step, body.answer, body.seconds)}


@endpoint("POST")
def more(request: HttpRequest) -> dict[str, Any]:
    return {"step": protocol.another_assignment(bearer_token(request))}
