"""Finding the study or game whose results are asked for, and those results."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from evalsite.console.pages import subject_named
from evalsite.console.results.forms import RulesForm
from evalsite.crowd.models import Reported, Subject
from evalsite.crowd.subjects import find
from evalsite.errors import OutdatedError

if TYPE_CHECKING:
    from evalsite.reports.cache import Results


def opened_named(name: str) -> Subject:
    subject = subject_named(name)
    if subject.state == Subject.State.DRAFT:
        raise Http404
    return subject


def results_of(request: HttpRequest, subject: Reported, **rules: Any) -> "Results":
    """Give the results of the page that the link was on, or else the current ones."""
    from evalsite.reports.cache import kept_results

    return kept_results(subject, request.GET.get("snapshot", ""), **rules)


def of_one_moment(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Have a view refuse a link whose results are outdated, since newer numbers would pass for them."""

    @wraps(view)
    def guarded(request: HttpRequest, name: str, **more: Any) -> HttpResponse:
        try:
            return view(request, name, **more)
        except OutdatedError:
            back = find(name, Reported).report_address
            return render(request, "console/results/outdated.html", {"back": back}, status=410)

    return guarded


def rules_in(request: HttpRequest, subject: Reported) -> dict[str, Any]:
    """Give the rules of the sensitivity check that the address asks for."""
    form = RulesForm(subject.design, request.GET)
    if not form.is_valid():
        raise Http404
    return form.rules()
