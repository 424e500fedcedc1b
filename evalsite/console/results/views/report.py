"""The results of a study, a game or an import: their page, files, export, stimuli and write-up.

Every command loads the URLs, so pandas and SciPy are imported only once a page needs them.
"""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from analysis.scores.registry import switched_on
from evalsite.console.pages import attachment, errors_flashed, named, paged, subject_named
from evalsite.console.results.forms import RulesForm
from evalsite.console.results.responses import download, report_file, report_page, zip_of
from evalsite.crowd.models import Reported, Subject
from evalsite.errors import OutdatedError

if TYPE_CHECKING:
    from evalsite.console.results.layout import Layout

View = Callable[..., HttpResponse]

STIMULI_ON_A_PAGE = 12
WRITE_UP_TYPES = {"md": "text/markdown", "tex": "text/x-tex"}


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


def layout_of(request: HttpRequest, subject: Reported) -> "Layout":
    """Give the results of the page that the link was on, or else the current ones, by the address's rules."""
    from evalsite.console.results.layout import Layout

    if not (form := RulesForm(subject.design, request.GET)).is_valid():
        raise Http404
    return Layout(subject, request.GET.get("snapshot", ""), form.rules())


@of_reported
def page(request: HttpRequest, subject: Reported) -> HttpResponse:
    template = f"console/kinds/{subject.noun}/report.html"
    form = RulesForm(subject.design, request.GET)
    if not form.is_valid():
        return render(request, template, {"study": subject, "form": form}, status=400)
    layout = layout_of(request, subject)
    return report_page(request, layout.report, template, layout.context() | {"form": form})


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


@of_reported
def export(request: HttpRequest, subject: Reported) -> HttpResponse:
    """Give the export folder as a zip. It follows the frozen rule, as do its single files."""
    layout, optional = layout_of(request, subject), switched_on(dict.fromkeys(request.GET, True))
    with errors_flashed(request):
        content = zip_of(lambda to: layout.reporter.export_for_download(layout.results.data, to, optional))
        return download(content, layout.report, layout.stem, "zip", frozen=True)
    return redirect(subject.report_address)


@of_reported
def export_file(request: HttpRequest, subject: Reported, part: str, format: str) -> HttpResponse:
    layout, name = layout_of(request, subject), f"{part}.{format}"
    if name not in layout.reporter.files:
        raise Http404
    content = layout.reporter.file(layout.results.data, None if layout.results.rules else layout.report, name)
    return download(content, layout.report, f"{layout.stem}-{part}", format, frozen=True)


@of_reported
def stimuli(request: HttpRequest, subject: Subject) -> HttpResponse:
    """Show the stimuli behind a cell of a result table, or one system's answers to a `question`."""
    from analysis.studies.cells import Cell, open_cell
    from analysis.tasks import results_of
    from evalsite.console.results.cards import about_question, cards_of

    layout = layout_of(request, subject)
    design, rules, report = subject.design, layout.results.rules, layout.report
    cell = Cell(*(request.GET.get(key, "") for key in Cell._fields))
    own = {"": report, **{str(each.number): each.report for each in report.waves}}.get(cell.wave)
    measures = {measure.name: measure for measure in report.measures}
    task, name = results_of(design), request.GET.get("question")
    unmeasured = {} if cell.versus else {each.name: each for each in task.questions if not each.measure}
    if (
        own is None
        or (name and name not in unmeasured)
        or cell.split not in own.summary["splits"]
        or cell.measure not in measures
        or len(set(cell.systems) & set(own.summary["splits"][cell.split]["systems"])) < len(cell.systems)
        or (cell.distractors and not layout.reporter.counts_distractors)
    ):
        raise Http404
    measure = measures[cell.measure]
    opened = open_cell(layout.results.judged(cell).rows, cell, measure, design)
    if question := unmeasured.get(name or ""):
        opened = about_question(opened, task, question)
    shown = paged(request, list(opened.values.index), STIMULI_ON_A_PAGE)
    asked = (cell.split, measure, {*cell.systems})
    context = {
        "study": subject,
        "legend": task.legend,
        "question": question,
        "questions": unmeasured.values(),
        "first": task.measures[0].name,
        "report": report,
        "cell": cell,
        "measure": measure,
        "measures": report.measures,
        "counts": opened.counts,
        "findings": [
            each for each in own.findings if (each.split, each.measure, {each.ahead, each.behind}) == asked
        ],
        "page": shown,
        "cards": cards_of(subject, design | rules, opened, list(shown), measure),
        "back": layout.context()["back"],
    }
    return render(request, "console/results/stimuli.html", context)


@of_reported
def write_up(request: HttpRequest, subject: Subject) -> HttpResponse:
    from evalsite.console.results.facts import write_up_of

    context = {"study": subject, "document": write_up_of(subject)}
    return render(request, "console/results/write_up.html", context)


@of_reported
def write_up_file(request: HttpRequest, subject: Subject, format: str) -> HttpResponse:
    from analysis.writeup.formats import FORMATS
    from evalsite.console.results.facts import write_up_of

    if format not in FORMATS:
        raise Http404
    text = FORMATS[format](write_up_of(subject))
    return attachment(text, f"{subject.name}-write-up.{format}", f"{WRITE_UP_TYPES[format]}; charset=utf-8")
