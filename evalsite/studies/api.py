"""The worker protocol over HTTP, with the pictures that its steps name."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from pydantic import BaseModel, ConfigDict, field_validator

from evalsite.crowd.api import address_of, bearer_token, consented, endpoint, read_body
from evalsite.crowd.design import Text
from evalsite.crowd.pictures import ready_content, unready_content
from evalsite.crowd.views import picture_response, public_picture
from evalsite.studies import protocol
from evalsite.studies.models import StudyTarget
from evalsite.studies.queries import picture_file


class Answering(BaseModel):
    model_config = ConfigDict(strict=True)
    step: Text
    answer: dict[str, Any]
    seconds: float | None = None

    @field_validator("seconds", mode="before")
    @classmethod
    def _plausible(cls, seconds: Any) -> Any:
        """Drop a time that cannot be right, since a browser's clock is no reason to lose the answer."""
        return seconds if type(seconds) in (int, float) and 0 <= seconds < 1e8 else None


@endpoint("POST")
def join(request: HttpRequest) -> dict[str, Any]:
    body = consented(request)
    token, first = protocol.join(body.key, body.nonce, body.simulation, address=address_of(request))
    return {"token": token, "step": first}


@endpoint("GET")
def step(request: HttpRequest) -> dict[str, Any]:
    return {"step": protocol.current_step(bearer_token(request), address=address_of(request))}


@endpoint("POST")
def answer(request: HttpRequest) -> dict[str, Any]:
    body, token = read_body(request, Answering), bearer_token(request)
    return {"step": protocol.answer(token, body.step, body.answer, body.seconds, address=address_of(request))}


@endpoint("POST")
def more(request: HttpRequest) -> dict[str, Any]:
    return {"step": protocol.another_assignment(bearer_token(request), address=address_of(request))}


@public_picture
def picture(request: HttpRequest, key: str) -> HttpResponse:
    if (file := picture_file(key)) is None:
        raise Http404
    if (content := ready_content(file)) is None:
        content = unready_content(StudyTarget.objects.get(stimuli__trials__key=key).picture, file)
    return picture_response(content)
