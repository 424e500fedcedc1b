"""The way of every step that spends: its form, then its price, then doing exactly that, once."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.crypto import salted_hmac

from evalsite.audit.log import current_actor
from evalsite.audit.models import Action
from evalsite.console.accounts.roles import researchers_only
from evalsite.console.pages import errors_flashed, errors_shown, of_opened
from evalsite.console.studies import pending
from evalsite.console.studies.forms import PayForm
from evalsite.console.studies.views.pay import sync_briefly
from evalsite.crowd.models import Subject
from evalsite.recruiting import failures
from evalsite.recruiting.confirmations.base import Deal
from evalsite.storage.database import writing

REPEATED = (
    "Nothing was done this time: that form had been sent already, or you have changed something here "
    "since it was shown. The ledger lists all that was done."
)
CHANGED = "This has changed since you saw it, so nothing was done. Check it again."


@dataclass(frozen=True)
class Step:
    title: str
    form: type[PayForm]
    price: Callable[..., Deal]
    """Takes the study or game, and the form's fields."""


@researchers_only
@of_opened
def page(request: HttpRequest, subject: Subject, step: Step) -> HttpResponse:
    """Answer every POST with a redirect, so that the browser's history holds nothing to send again."""
    if request.method == "POST":
        return ("agreed" in request.POST and _confirm(request, subject, step)) or _keep(request, request.POST)
    if "form" in request.GET:
        sent = pending.find(request, request.GET["form"])
        return redirect("pay", subject.name) if sent is None else _show(request, subject, step, sent)
    form = step.form(subject, None, request.GET)
    if not form.visible_fields():
        return _keep(request, request.GET)
    return render(request, "console/studies/step.html", {"study": subject, "step": step, "form": form})


def _keep(request: HttpRequest, sent: QueryDict) -> HttpResponse:
    return redirect(f"{quote(request.path)}?form={pending.keep(request, sent)}")


def _show(request: HttpRequest, subject: Subject, step: Step, sent: QueryDict) -> HttpResponse:
    """Show the price, or the form if it has mistakes or the researcher has gone back to it."""
    form, turn = step.form(subject, sent, sent), _turn(subject)
    context: dict[str, Any] = {"study": subject, "step": step, "form": form}
    if form.is_valid() and "change" not in request.GET:
        with errors_shown(form):
            deal = step.price(subject, **form.cleaned_data)
            context |= {"deal": deal, "seal": _seal(request, deal, turn), "turn": turn}
    return render(request, "console/studies/step.html", context)


def _confirm(request: HttpRequest, subject: Subject, step: Step) -> HttpResponse | None:
    """Carry out what was agreed. Returns None if it is to be shown again."""
    form, turn = step.form(subject, request.POST, request.POST), _turn(subject)
    if request.POST.get("turn") != turn:
        messages.info(request, REPEATED)
        return _leave(request, subject)
    if form.is_valid():
        with errors_flashed(request):
            deal = step.price(subject, **form.cleaned_data)
            if request.POST["agreed"] == _seal(request, deal, turn) and not deal.refusal:
                return _carry_out(request, subject, deal, turn)
            messages.error(request, CHANGED)
    return None


def _turn(subject: Subject) -> str:
    """Count this user's logged actions. Spending logs one, and so outdates the form that asked for it."""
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
                return _leave(request, subject)
            deal.carry_out()
    before = failures.troubles_in(subject)
    sync_briefly(request, subject)
    if failures.troubles_in(subject) - before:
        messages.error(request, failures.PARTLY)
    else:
        messages.info(request, deal.done)
    return _leave(request, subject)


def _leave(request: HttpRequest, subject: Subject) -> HttpResponse:
    pending.forget(request)
    return redirect("pay", subject.name)
