"""Sending any report as a page, or its tables, figures and folders as files.

Every command loads the URLs, so pandas and SciPy are imported only once a page needs them.
"""

from collections.abc import Callable
from io import BytesIO
from mimetypes import guess_type
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from evalsite.console.pages import attachment

if TYPE_CHECKING:
    from analysis.studies.report import Report


def report_page(
    request: HttpRequest, report: "Report", template: str, context: dict[str, Any]
) -> HttpResponse:
    from analysis import figures, formats

    if request.GET.get("format") == "json":
        return JsonResponse(report.summary)
    shown = {"report": report, "table_formats": formats.FORMATS, "chart_formats": figures.FORMATS}
    return render(request, template, context | shown)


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


def zip_of(write: Callable[[Path], object]) -> bytes:
    """Give the files that `write` puts into a folder as a zip."""
    packed = BytesIO()
    with TemporaryDirectory() as place, ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        write(Path(place))
        for path in sorted(Path(place).rglob("*")):
            if path.is_file():
                archive.write(path, path.relative_to(place))
    return packed.getvalue()
