"""Finding the results that a page or a download is of."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from evalsite.console.pages import named, subject_named
from evalsite.console.results.forms import RulesForm
from evalsite.console.results.layout import Layout
from evalsite.crowd.models import Reported
from evalsite.errors import OutdatedError

View = Callable[..., HttpResponse]


def of_reported(view: View) -> View:
    """Give the view what the address names: a study or a game that is opened, or a row of the URL's `model`.

    A link whose results are outdated is refused, since newer numbers would pass for them.
    """

    @wraps(view)
    def found(request: HttpRequest, name: str, model: type[Reported] | None = None, **more: Any) -> Any:
        subject = named((model or subject_named(name)).with_reports(), name)
        try:
            return view(request, subject, **more)
        except OutdatedError:
            context = {"back": subject.report_address}
            return render(request, "console/results/outdated.html", context, status=410)

    return require_safe(found)


def layout_of(request: HttpRequest, subject: Reported) -> Layout:
    """Give the results of the page that the link was on, or else the current ones, by the address's rules."""
    if not (form := RulesForm(subject.design, request.GET)).is_valid():
        raise Http404
    return Layout(subject, request.GET.get("snapshot", ""), form.rules())
