"""Joining a game, and its pictures."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from evalsite.crowd import throttle
from evalsite.crowd.api import address_of, consented, endpoint
from evalsite.crowd.pictures import ready_content, unready_content
from evalsite.crowd.views import picture_response, public_picture
from evalsite.game import play
from evalsite.game.models import GameTarget


@endpoint("POST")
def join(request: HttpRequest) -> dict[str, Any]:
    body = consented(request)
    with throttle.counted(address_of(request), "games"):
        return {"token": play.join(body.key, body.nonce)}


@public_picture
def picture(request: HttpRequest, key: str) -> HttpResponse:
    target = get_object_or_404(GameTarget.objects.only("file", "picture"), rounds__key=key)
    return picture_response(ready_content(target.file) or unready_content(target.picture, target.file))
