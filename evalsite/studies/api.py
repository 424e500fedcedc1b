"""The worker protocol over HTTP."""

from typing import Any

from django.http import HttpRequest
from pydantic import BaseModel, ConfigDict, field_validator

from evalsite.crowd.api import address_of, bearer_token, consented, endpoint, read_body
from evalsite.crowd.design import Text
from evalsite.studies import protocol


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
