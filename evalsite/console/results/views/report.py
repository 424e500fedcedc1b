"""The results of a study, a game or imported judgments as a page, and each table and figure as a file.

Every command loads the URLs, so pandas and SciPy are imported only once a page needs them.
"""

from mimetypes import guess_type
from typing import TYPE_CHECKING, Any, TypeVar

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from evalsite.console.pages import attachment, named
from evalsite.console.results.forms import RulesForm
from evalsite.console.results.layout import Layout, files_of
from evalsite.console.results.subjects import of_one_moment, results_of
from evalsite.game.models import Game
from evalsite.studies.models import Study

if TYPE_CHECKING:
    from analysis.studies.report import Report

Subject = TypeVar("Subject", Study, Game)


def _opened(kind: type[Subject], name: str) -> Subject:
    return named(kind.objects.exclude(state=Study.State.DRAFT), name)


@require_safe
@of_one_moment
def page(request: HttpRequest, name: str) -> HttpResponse:
    study = _opened(Study, name)
    form = RulesForm(study.design, request.GET)
    if not form.is_valid():
        return render(request, "console/report.html", {"study": study, "form": form}, status=400)
    layout = Layout(study, results_of(request, study, **form.rules()), "report")
    return results_page(request, layout, "console/report.html", form=form, files=files_of(study))


@require_safe
@of_one_moment
def game_page(request: HttpRequest, name: str) -> HttpResponse:
    from evalsite.reports.downloads import has_too_many_pictures

    game = _opened(Game, name)
    context = {"files": files_of(game), "without_pictures": has_too_many_pictures(game)}
    layout = Layout(game, results_of(request, game), "game-report")
    return results_page(request, layout, "console/game_report.html", **context)


def report_page(
    request: HttpRequest, report: "Report", template: str, context: dict[str, Any]
) -> HttpResponse:
    from analysis import figures, formats

    if request.GET.get("format") == "json":
        return JsonResponse(report.summary)
    shown = {"report": report, "table_formats": formats.FORMATS, "chart_formats": figures.FORMATS}
    return render(request, template, context | shown)


def results_page(request: HttpRequest, layout: Layout, template: str, **context: Any) -> HttpResponse:
    return report_page(request, layout.report, template, layout.context() | context)


@require_safe
@of_one_moment
def file(request: HttpRequest, name: str, part: str, format: str) -> HttpResponse:
    study = _opened(Study, name)
    form = RulesForm(study.design, request.GET)
    if not form.is_valid():
        raise Http404
    return report_part(
        request, Layout(study, results_of(request, study, **form.rules()), "report"), part, format
    )


@require_safe
@of_one_moment
def game_file(request: HttpRequest, name: str, part: str, format: str) -> HttpResponse:
    game = _opened(Game, name)
    return report_part(request, Layout(game, results_of(request, game), "game-report"), part, format)


def report_part(request: HttpRequest, layout: Layout, part: str, format: str) -> HttpResponse:
    """A table or a figure as a file, or a table on a page of its own."""
    if format != "html":
        return report_file(layout.report, layout.stem, part, format)
    if (table := layout.report.tables.get(part)) is None or table.export_only:
        raise Http404
    return results_page(request, layout, "console/results/table.html", part=layout.part(table))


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
    """The name is marked too, since a file of raw data has no place for a warning.

    `frozen` says that the content follows the frozen rule, whatever the report does.
    """
    from analysis.studies.findings import is_interim

    marks = {
        "interim": is_interim(report.summary["warnings"]),
        "sensitivity": report.summary.get("sensitivity_check") and not frozen,
    }
    filename = "-".join([stem, *filter(marks.get, marks)]) + f".{format}"
    return attachment(content, filename, guess_type(f"file.{format}")[0] or "application/octet-stream")
