"""The page that a crowd service sends its workers to, and their joining and withdrawing."""

from typing import Any
from urllib.parse import urlsplit

from django.http import HttpRequest, HttpResponse
from pydantic import BaseModel, ConfigDict

from evalsite.crowd import throttle
from evalsite.crowd.api import address_of, bearer_token, consented, endpoint, read_body
from evalsite.crowd.languages.formats import money
from evalsite.crowd.languages.lookup import wording_by_key
from evalsite.crowd.languages.pages import render_page
from evalsite.crowd.languages.wording import Wording, speaking
from evalsite.crowd.subjects import kind_of
from evalsite.crowd.views import POLICY, public_page, unknown_link
from evalsite.errors import InputError
from evalsite.recruiting import arrivals, withdrawal
from evalsite.recruiting.models import Posting
from evalsite.recruiting.services import service_of
from evalsite.recruiting.services.base import Arrival, Handover, Service


class Withdrawing(BaseModel):
    model_config = ConfigDict(strict=True)
    erase: bool


@public_page
def posting_page(request: HttpRequest, key: str) -> HttpResponse:
    posting = Posting.objects.select_related("study", "game").filter(key=key).first()
    if posting is None:
        return unknown_link()
    service, wording = service_of(posting), Wording(posting.subject.design)
    with speaking(lambda: wording):
        try:
            (template, context), status = (
                _page_for(posting, service, service.arrival(request.GET.dict())),
                200,
            )
        except InputError as error:
            template, context, status = "recruiting/bad_address.html", {"reason": str(error)}, 400
    headers = {"Content-Security-Policy": _policy(service, context.get("handover"))}
    return HttpResponse(render_page(wording, template, context), status=status, headers=headers)


def _page_for(posting: Posting, service: Service, arrival: Arrival | None) -> tuple[str, dict[str, Any]]:
    kind = kind_of(posting.subject)
    template, context = kind.page(posting.subject)
    context["guide"] = kind.guide
    offer = posting.offer
    context |= {
        "pay": money(offer.reward, offer.currency),
        "minutes": offer.minutes,
        "service": service.title,
    }
    if arrival is None:
        return "recruiting/preview.html", context | {"offer": offer}
    return template, context | {
        "key": arrivals.ticket_for(posting, arrival),
        "handover": service.handover(arrival),
        "stores_id": bool(arrival.worker),
    }


def _wording_by_ticket(ticket: str) -> Wording:
    return wording_by_key(arrivals.subject_key_in(ticket))


@endpoint("POST", _wording_by_ticket)
def join(request: HttpRequest) -> dict[str, Any]:
    body, address = consented(request), address_of(request)
    with throttle.counted(address, "postings"):
        return arrivals.arrive(body.key, body.nonce, address=address)


@endpoint("POST")
def withdraw(request: HttpRequest) -> dict[str, Any]:
    is_erased = withdrawal.withdraw(bearer_token(request), read_body(request, Withdrawing).erase)
    return {"withdrawn": True, "erased": is_erased}


def _policy(service: Service, handover: Handover | None) -> str:
    target = "{0.scheme}://{0.netloc}".format(urlsplit(handover.url)) if handover else "'none'"
    # Browsers hold redirects to this too, and a service sends people on to its other hosts.
    if service.domain and target.endswith(f".{service.domain}"):
        target = f"https://*.{service.domain}"
    rules = [POLICY, f"form-action {target}"]
    if service.frames_the_page:
        rules.append(f"frame-ancestors {' '.join(service.frame_ancestors)}")
    return "; ".join(rules)
