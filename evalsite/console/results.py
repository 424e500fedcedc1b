"""The results of a study or a game as a page, and each table and figure as a file.

Every command loads the URLs, so pandas and SciPy are imported only once a page needs them.
"""

from mimetypes import guess_type
from typing import TYPE_CHECKING, Any, TypeVar

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.http import urlencode
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from evalsite.console.forms import RulesForm
from evalsite.console.pages import attachment, named
from evalsite.console.reading.layout import laid_out
from evalsite.game.models import Game
from evalsite.studies.models import Study
from evalsite.studies.progress import progress_of

if TYPE_CHECKING:
    from analysis.studies import Report
    from evalsite.reports.keeping import Results

Subject = TypeVar("Subject", Study, Game)


def _opened(kind: type[Subject], name: str) -> Subject:
    return named(kind.objects.exclude(state=Study.State.DRAFT), name)


def results_of(subject: Study | Game, **rules: Any) -> "Results":
    from evalsite.reports.keeping import kept_results

    return kept_results(subject, **rules)


@require_safe
@never_cache
def page(request: HttpRequest, name: str) -> HttpResponse:
    study = _opened(Study, name)
    form = RulesForm(study.design, request.GET)
    context = {"study": study, "form": form}
    if not form.is_valid():
        return render(request, "console/report.html", context, status=400)
    shown = {"progress": progress_of(study), "rules": urlencode(form.rules()), "file_route": "report-file"}
    results = results_of(study, **form.rules())
    shown |= laid_out(study, results, form.rules())
    return report_page(request, results.report, "console/report.html", context | shown)


@require_safe
@never_cache
def game_page(request: HttpRequest, name: str) -> HttpResponse:
    game = _opened(Game, name)
    context = {"study": game, "rules": "", "file_route": "game-report-file"}
    results = results_of(game)
    return report_page(
        request, results.report, "console/game_report.html", context | laid_out(game, results, {})
    )


def report_page(
    request: HttpRequest, report: "Report", template: str, context: dict[str, Any]
) -> HttpResponse:
    from analysis import figures, formats

    if request.GET.get("format") == "json":
        return JsonResponse(report.summary)
    shown = {"report": report, "table_formats": formats.FORMATS, "chart_formats": figures.FORMATS}
    return render(request, template, context | shown)


@require_safe
@never_cache
def file(request: HttpRequest, name: str, part: str, format: str) -> HttpResponse:
    study = _opened(Study, name)
    form = RulesForm(study.design, request.GET)
    if not form.is_valid():
        raise Http404
    return report_file(results_of(study, **form.rules()).report, name, part, format)


@require_safe
@never_cache
def game_file(request: HttpRequest, name: str, part: str, format: str) -> HttpResponse:
    return report_file(results_of(_opened(Game, name)).report, name, part, format)


def report_file(report: "Report", name: str, part: str, format: str) -> HttpResponse:
    from analysis import figures, formats

    if format in formats.FORMATS and part in report.tables:
        content = formats.render(report.tables[part], format)
    elif format in figures.FORMATS and part in report.charts:
        content = report.charts[part].render(format)
    else:
        raise Http404
    return download(content, report, f"{name}-{part}", format)


def download(content: bytes, report: "Report", stem: str, format: str) -> HttpResponse:
    """The name is marked too, since a file of raw data has no place for a warning."""
    from analysis.studies.findings import is_interim

    marks = {
        "interim": is_interim(report.summary["warnings"]),
        "sensitivity": report.summary.get("sensitivity_check"),
    }
    filename = "-".join([stem, *filter(marks.get, marks)]) + f".{format}"
    return attachment(content, filename, guess_type(f"file.{format}")[0] or "application/octet-stream")
