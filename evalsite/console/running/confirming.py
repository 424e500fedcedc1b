"""The way of every step that spends: its form, then its price, then doing exactly that, once."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import salted_hmac

from evalsite.audit.log import current_actor
from evalsite.audit.models import Action
from evalsite.console.pages import errors_shown
from evalsite.console.roles import researchers_only
from evalsite.console.running.forms import PayForm
from evalsite.console.running.pay import sync_briefly
from evalsite.console.running.subjects import of_opened
from evalsite.console.running.wording import reworded, rewording
from evalsite.database import writing
from evalsite.recruiting.subjects import Subject

REPEATED = (
    "Nothing was done this time: that form had been sent already, or you have changed something here "
    "since it was shown. The ledger lists all that was done."
)


@dataclass(frozen=True)
class Deal:
    """What a step would do. Making one stores and spends nothing."""

    lines: Sequence[tuple[str, str]]
    button: str
    terms: Any
    """All that the researcher agrees to. If any of it differs on confirming, they are asked again."""
    carry_out: Callable[[], object]
    done: str
    total: str = ""
    facts: Sequence[tuple[str, str]] = ()
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()
    refusal: str = ""
    asks_the_service: bool = False
    """Then it must guard against repeats itself, since no transaction may wait for a network."""


@dataclass(frozen=True)
class Step:
    title: str
    form: type[PayForm]
    price: Callable[..., Deal]
    """Takes the study or game, and the form's fields."""


@researchers_only
@of_opened
def page(request: HttpRequest, subject: Subject, step: Step) -> HttpResponse:
    form = step.form(subject, request.POST if request.method == "POST" else None, request.GET)
    if not form.is_bound and not form.visible_fields():
        form = step.form(subject, request.GET, request.GET)
    turn, agreed = _turn(subject), request.POST.get("agreed")
    if "change" in request.POST:
        agreed = None
    if agreed and request.POST.get("turn") != turn:
        messages.info(request, REPEATED)
        return redirect("pay", subject.name)
    context: dict[str, Any] = {"study": subject, "step": step, "form": form}
    if form.is_valid() and "change" not in request.POST:
        with errors_shown(form), rewording():
            deal = step.price(subject, **form.cleaned_data)
            seal = _seal(request, deal, turn)
            if agreed == seal:
                return _carry_out(request, subject, deal, turn)
            warnings = list(map(reworded, deal.warnings))
            context |= {"deal": deal, "warnings": warnings, "seal": seal, "turn": turn, "has_changed": agreed}
    return render(request, "console/running/step.html", context)


def _turn(subject: Subject) -> str:
    """Whatever spends is logged in the same transaction, so a form that has been carried out is outdated."""
    return str(Action.objects.filter(subject=subject.name, actor=current_actor()).count())


def _seal(request: HttpRequest, deal: Deal, turn: str) -> str:
    agreed = json.dumps([request.path, turn, deal.total, deal.terms], default=str, sort_keys=True)
    return salted_hmac("price", agreed, algorithm="sha256").hexdigest()


def _carry_out(request: HttpRequest, subject: Subject, deal: Deal, turn: str) -> HttpResponse:
    if deal.asks_the_service:
        deal.carry_out()
    else:
        with writing():
            # The two requests of a double click may be in two processes.
            User.objects.select_for_update().get(username=request.user.get_username())
            if _turn(subject) != turn:
                messages.info(request, REPEATED)
                return redirect("pay", subject.name)
            deal.carry_out()
    messages.info(request, deal.done)
    sync_briefly(request, subject)
    return redirect("pay", subject.name)
