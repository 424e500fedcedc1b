"""The export folder as a zip, and its data files one by one. Both follow the frozen rule."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from evalsite.console.pages import errors_flashed
from evalsite.console.reading.layout import files_of
from evalsite.console.reading.subjects import opened_named, results_address
from evalsite.console.results import download, results_of


@require_safe
def folder(request: HttpRequest, name: str) -> HttpResponse:
    from evalsite.reports.downloads import export_zip

    subject = opened_named(name)
    report = results_of(subject).report
    with errors_flashed(request):
        return download(export_zip(subject, meteor="meteor" in request.GET), report, name, "zip")
    return redirect(results_address(subject))


@require_safe
def file(request: HttpRequest, name: str, part: str, format: str) -> HttpResponse:
    from evalsite.reports.downloads import export_file

    subject = opened_named(name)
    if f"{part}.{format}" not in files_of(subject):
        raise Http404
    report = results_of(subject).report
    return download(export_file(subject, f"{part}.{format}"), report, f"{name}-{part}", format)
