"""The page and the files of a breakdown. pandas is imported only once a page needs it."""

from typing import TYPE_CHECKING

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import urlencode

from evalsite.console.results.responses import report_file, report_page
from evalsite.console.results.views.report import layout_of, of_reported
from evalsite.crowd.models import Reported
from evalsite.errors import InputError

if TYPE_CHECKING:
    from analysis.studies.report import Report
    from evalsite.console.results.layout import Layout

TEMPLATE = "console/subgroups/page.html"


def _breakdown(request: HttpRequest, layout: "Layout") -> "Report":
    from evalsite.reports.subgroups import broken_down

    return broken_down(layout.subject, layout.results.data, layout.report, request.GET.get("by", ""))


@of_reported
def page(request: HttpRequest, subject: Reported) -> HttpResponse:
    layout = layout_of(request, subject)
    try:
        report = _breakdown(request, layout)
    except InputError as error:
        return render(request, TEMPLATE, layout.context() | {"problem": str(error)}, status=400)
    by = report.summary["column"]
    files = {
        "file_route": f"{subject.report_route}-by-file",
        "query": f"{layout.query}&{urlencode({'by': by})}",
    }
    return report_page(request, report, TEMPLATE, layout.context() | files | {"by": by})


@of_reported
def file(request: HttpRequest, subject: Reported, part: str, format: str) -> HttpResponse:
    layout = layout_of(request, subject)
    try:
        return report_file(_breakdown(request, layout), layout.stem, part, format)
    except InputError as error:
        raise Http404 from error
