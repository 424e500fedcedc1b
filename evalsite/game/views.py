"""The game's page, its pictures, and joining."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string

from evalsite.crowd import throttle
from evalsite.crowd.api import address_of, consented, endpoint
from evalsite.crowd.pictures import ready_content, unready_content
from evalsite.crowd.views import POLICY, picture_response, public_page, public_picture, unknown_link
from evalsite.game import play
from evalsite.game.models import Game, GameTarget

SHOWN = ("title", "consent", "instructions", "rounds", "banned", "max_length", "round_seconds", "live")


def game_context(game: Game) -> dict[str, Any]:
    """All that `play.html` needs but a `key` to join with."""
    return {name: game.design[name] for name in SHOWN}


@public_page
def game_page(request: HttpRequest, key: str) -> HttpResponse:
    game = Game.objects.exclude(state=Game.State.DRAFT).filter(key=key).first()
    if game is None:
        return unknown_link()
    page = render_to_string("game/play.html", game_context(game) | {"key": key})
    return HttpResponse(page, headers={"Content-Security-Policy": POLICY})


@endpoint("POST")
def join(request: HttpRequest) -> dict[str, Any]:
    body = consented(request)
    with throttle.counted(address_of(request), "games"):
        return {"token": play.join(body.key, body.nonce)}


@public_picture
def picture(request: HttpRequest, key: str) -> HttpResponse:
    target = get_object_or_404(GameTarget.objects.only("file", "picture"), rounds__key=key)
    return picture_response(ready_content(target.file) or unready_content(target.picture, target.file))
