"""The export folder as a zip, and its data files one by one. Both follow the frozen rule."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from evalsite.console.pages import errors_flashed
from evalsite.console.results.subjects import layout_of, of_reported
from evalsite.console.results.views.report import download
from evalsite.crowd.models import Reported
from evalsite.reports.downloads import zip_of


@of_reported
def folder(request: HttpRequest, subject: Reported) -> HttpResponse:
    from analysis.scores.registry import switched_on

    layout, optional = layout_of(request, subject), switched_on(dict.fromkeys(request.GET, True))
    with errors_flashed(request):
        content = zip_of(lambda to: layout.reporter.export_for_download(layout.results.data, to, optional))
        return download(content, layout.report, layout.stem, "zip", frozen=True)
    return redirect(subject.report_address)


@of_reported
def file(request: HttpRequest, subject: Reported, part: str, format: str) -> HttpResponse:
    layout, name = layout_of(request, subject), f"{part}.{format}"
    if name not in layout.reporter.files:
        raise Http404
    content = layout.reporter.file(layout.results.data, None if layout.results.rules else layout.report, name)
    return download(content, layout.report, f"{layout.stem}-{part}", format, frozen=True)
