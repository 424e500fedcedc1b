"""The game's page, its pictures, and joining."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.files.storage import default_storage
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_safe

from evalsite.database import writing
from evalsite.game import play
from evalsite.game.models import Game, GameTarget
from evalsite.studies.api import consented, endpoint
from evalsite.studies.display import store_display_copy
from evalsite.studies.views import POLICY

SHOWN = ("title", "consent", "instructions", "rounds", "banned", "max_length", "round_seconds", "live")


@login_not_required
@require_safe
@never_cache
@xframe_options_exempt
def game_page(request: HttpRequest, key: str) -> HttpResponse:
    game = Game.objects.exclude(state=Game.State.DRAFT).filter(key=key).first()
    if game is None:
        return HttpResponse(render_to_string("studies/unknown_link.html"), status=404)
    page = render_to_string("game/play.html", {name: game.design[name] for name in SHOWN} | {"key": key})
    return HttpResponse(page, headers={"Content-Security-Policy": POLICY})


@endpoint("POST")
def join(request: HttpRequest) -> dict[str, Any]:
    body = consented(request)
    return {"token": play.join(body.key, body.nonce)}


@login_not_required
@require_safe
@cache_control(private=True, max_age=24 * 3600, immutable=True)
def picture(request: HttpRequest, key: str) -> HttpResponse:
    """A game can have far more pictures than will be played, so each is prepared when first needed."""
    target = get_object_or_404(GameTarget.objects.only("file", "picture"), rounds__key=key)
    if not target.file:
        target.file = store_display_copy(target.picture)
        with writing():
            target.save(update_fields=["file"])
    with default_storage.open(target.file) as file:
        return HttpResponse(file.read(), content_type="image/jpeg")
