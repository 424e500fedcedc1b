"""The export folder as a zip, and its data files one by one. Both follow the frozen rule."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from evalsite.console.pages import errors_flashed
from evalsite.console.results.layout import files_of
from evalsite.console.results.subjects import (
    of_one_moment,
    opened_named,
    results_address,
    results_of,
    rules_in,
)
from evalsite.console.results.views.report import download


@require_safe
@of_one_moment
def folder(request: HttpRequest, name: str) -> HttpResponse:
    from evalsite.reports.downloads import export_zip

    subject = opened_named(name)
    results = results_of(request, subject, **rules_in(request, subject))
    with errors_flashed(request):
        content = export_zip(subject, results, meteor="meteor" in request.GET)
        return download(content, results.report, name, "zip", frozen=True)
    return redirect(results_address(subject))


@require_safe
@of_one_moment
def file(request: HttpRequest, name: str, part: str, format: str) -> HttpResponse:
    from evalsite.reports.downloads import export_file

    subject = opened_named(name)
    if f"{part}.{format}" not in files_of(subject):
        raise Http404
    results = results_of(request, subject, **rules_in(request, subject))
    content = export_file(subject, results, f"{part}.{format}")
    return download(content, results.report, f"{name}-{part}", format, frozen=True)
