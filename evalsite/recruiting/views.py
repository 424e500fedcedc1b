"""The page that a crowd service sends its workers to, and their joining and withdrawing."""

from typing import Any
from urllib.parse import urlsplit

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from pydantic import BaseModel, ConfigDict

from evalsite.crowd import throttle
from evalsite.crowd.api import address_of, bearer_token, consented, endpoint, read_body
from evalsite.crowd.views import POLICY, public_page, unknown_link
from evalsite.errors import InputError
from evalsite.game.models import Game
from evalsite.game.views import game_context
from evalsite.recruiting import arrivals, withdrawal
from evalsite.recruiting.models import Posting
from evalsite.recruiting.offer import Offer
from evalsite.recruiting.services import service_of
from evalsite.recruiting.services.base import Handover, Service
from evalsite.studies.views import study_context

SYMBOLS = {"USD": "$", "GBP": "£", "EUR": "€"}


class Withdrawing(BaseModel):
    model_config = ConfigDict(strict=True)
    erase: bool


@public_page
def posting_page(request: HttpRequest, key: str) -> HttpResponse:
    posting = Posting.objects.select_related("study", "game").filter(key=key).first()
    if posting is None:
        return unknown_link()
    service = service_of(posting)
    try:
        arrival = service.arrival(request.GET.dict())
    except InputError as error:
        return _page(service, "recruiting/bad_address.html", {"reason": str(error)}, status=400)
    template, context = _task_page(posting)
    context |= {"pay": _pay(posting.offer), "minutes": posting.offer.minutes, "service": service.title}
    if arrival is None:
        return _page(service, "recruiting/preview.html", context | {"offer": posting.offer})
    context |= {
        "key": arrivals.ticket_for(posting, arrival),
        "handover": service.handover(arrival),
        "stores_id": bool(arrival.worker),
    }
    return _page(service, template, context)


@endpoint("POST")
def join(request: HttpRequest) -> dict[str, Any]:
    body, address = consented(request), address_of(request)
    with throttle.counted(address, "postings"):
        return arrivals.arrive(body.key, body.nonce, address=address)


@endpoint("POST")
def withdraw(request: HttpRequest) -> dict[str, Any]:
    is_erased = withdrawal.withdraw(bearer_token(request), read_body(request, Withdrawing).erase)
    return {"withdrawn": True, "erased": is_erased}


def _task_page(posting: Posting) -> tuple[str, dict[str, Any]]:
    subject = posting.subject
    if isinstance(subject, Game):
        return "game/play.html", game_context(subject) | {"guide": "game/guide.html"}
    return "studies/worker.html", study_context(subject) | {"guide": "studies/worker/instructions.html"}


def _pay(offer: Offer) -> str:
    symbol = SYMBOLS.get(offer.currency)
    return f"{symbol}{offer.reward:.2f}" if symbol else f"{offer.reward:.2f} {offer.currency}"


def _page(service: Service, template: str, context: dict[str, Any], status: int = 200) -> HttpResponse:
    headers = {"Content-Security-Policy": _policy(service, context.get("handover"))}
    return HttpResponse(render_to_string(template, context), status=status, headers=headers)


def _policy(service: Service, handover: Handover | None) -> str:
    target = "{0.scheme}://{0.netloc}".format(urlsplit(handover.url)) if handover else "'none'"
    # Browsers hold redirects to this too, and a service sends people on to its other hosts.
    if service.domain and target.endswith(f".{service.domain}"):
        target = f"https://*.{service.domain}"
    rules = [POLICY, f"form-action {target}"]
    if service.frames_the_page:
        rules.append(f"frame-ancestors {' '.join(service.frame_ancestors)}")
    return "; ".join(rules)
