"""Finding the study or game whose results are asked for, and those results."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from evalsite.console.pages import subject_named
from evalsite.console.results.forms import RulesForm
from evalsite.errors import OutdatedError
from evalsite.game.models import Game
from evalsite.judgments.models import Import
from evalsite.studies.models import Study

if TYPE_CHECKING:
    from evalsite.reports.cache import Results, Subject


def opened_named(name: str) -> Study | Game:
    subject = subject_named(name)
    if subject.state == Study.State.DRAFT:
        raise Http404
    return subject


def results_address(subject: Study | Game) -> str:
    return reverse("game-report" if isinstance(subject, Game) else "report", args=[subject.name])


def results_of(request: HttpRequest, subject: "Subject", **rules: Any) -> "Results":
    """Those of the page that the link was on, or else the current ones."""
    from evalsite.reports.cache import kept_results

    return kept_results(subject, request.GET.get("snapshot", ""), **rules)


def of_one_moment(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Have a view refuse a link whose results are outdated, since newer numbers would pass for them."""

    @wraps(view)
    def guarded(request: HttpRequest, name: str, **more: str) -> HttpResponse:
        try:
            return view(request, name, **more)
        except OutdatedError:
            is_import = Import.objects.filter(name=name).exists()
            back = reverse("import-report", args=[name]) if is_import else results_address(opened_named(name))
            return render(request, "console/results/outdated.html", {"back": back}, status=410)

    return guarded


def rules_in(request: HttpRequest, subject: Study | Game) -> dict[str, Any]:
    """The rules of the sensitivity check that the address asks for."""
    if isinstance(subject, Game):
        return {}
    form = RulesForm(subject.design, request.GET)
    if not form.is_valid():
        raise Http404
    return form.rules()
