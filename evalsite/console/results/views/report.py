"""The results of a study, a game or imported judgments as a page, and each table and figure as a file.

Every command loads the URLs, so pandas and SciPy are imported only once a page needs them.
"""

from mimetypes import guess_type
from typing import TYPE_CHECKING, Any

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from evalsite.console.pages import attachment
from evalsite.console.results.forms import RulesForm
from evalsite.console.results.subjects import layout_of, of_reported
from evalsite.crowd.models import Reported

if TYPE_CHECKING:
    from analysis.studies.report import Report


@of_reported
def page(request: HttpRequest, subject: Reported) -> HttpResponse:
    template = f"console/kinds/{subject.noun}/report.html"
    form = RulesForm(subject.design, request.GET)
    if not form.is_valid():
        return render(request, template, {"study": subject, "form": form}, status=400)
    layout = layout_of(request, subject)
    return report_page(request, layout.report, template, layout.context() | {"form": form})


def report_page(
    request: HttpRequest, report: "Report", template: str, context: dict[str, Any]
) -> HttpResponse:
    from analysis import figures, formats

    if request.GET.get("format") == "json":
        return JsonResponse(report.summary)
    shown = {"report": report, "table_formats": formats.FORMATS, "chart_formats": figures.FORMATS}
    return render(request, template, context | shown)


@of_reported
def file(request: HttpRequest, subject: Reported, part: str, format: str) -> HttpResponse:
    """Give a table or a figure as a file, or a table on a page of its own."""
    layout = layout_of(request, subject)
    if format != "html":
        return report_file(layout.report, layout.stem, part, format)
    if (table := layout.report.tables.get(part)) is None or table.export_only:
        raise Http404
    context = layout.context() | {"part": layout.part(table)}
    return report_page(request, layout.report, "console/results/table.html", context)


def report_file(report: "Report", name: str, part: str, format: str) -> HttpResponse:
    from analysis import figures, formats

    if format in formats.FORMATS and part in report.tables:
        content = formats.render(report.tables[part], format)
    elif format in figures.FORMATS and part in report.charts:
        content = report.charts[part].render(format)
    else:
        raise Http404
    return download(content, report, f"{name}-{part}", format)


def download(
    content: bytes, report: "Report", stem: str, format: str, *, frozen: bool = False
) -> HttpResponse:
    """Send a file, with any warning in its name too, since a file of raw data has no place for one.

    `frozen` says that the content follows the frozen rule, whatever the report does.
    """
    from analysis.studies.findings import is_interim

    marks = {
        "interim": is_interim(report.summary["warnings"]),
        "sensitivity": report.summary.get("sensitivity_check") and not frozen,
    }
    filename = "-".join([stem, *filter(marks.get, marks)]) + f".{format}"
    return attachment(content, filename, guess_type(f"file.{format}")[0] or "application/octet-stream")
