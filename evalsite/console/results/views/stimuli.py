"""The stimuli behind a cell of a result table."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from evalsite.console.pages import paged
from evalsite.console.results.subjects import layout_of, of_reported
from evalsite.crowd.models import Subject

PAGE = 12


@of_reported
def page(request: HttpRequest, subject: Subject) -> HttpResponse:
    from analysis.studies.cells import Cell, open_cell
    from analysis.tasks import results_of
    from evalsite.console.results.cards import cards_of

    layout = layout_of(request, subject)
    design, rules, report, judged = subject.design, layout.results.rules, layout.report, layout.results.judged
    cell = Cell(*(request.GET.get(key, "") for key in Cell._fields))
    measures = {measure.name: measure for measure in judged.measures}
    if (
        cell.split not in report.summary["splits"]
        or cell.measure not in measures
        or len(set(cell.systems) & set(design["systems"])) < len(cell.systems)
        or (cell.distractors and not layout.reporter.counts_distractors)
    ):
        raise Http404
    measure = measures[cell.measure]
    opened = open_cell(judged.rows, cell, measure, design)
    shown = paged(request, list(opened.values.index), PAGE)
    asked = (cell.split, measure, {*cell.systems})
    context = {
        "study": subject,
        "legend": results_of(design).legend,
        "report": report,
        "cell": cell,
        "measure": measure,
        "measures": judged.measures,
        "counts": opened.counts,
        "findings": [
            each for each in report.findings if (each.split, each.measure, {each.ahead, each.behind}) == asked
        ],
        "page": shown,
        "cards": cards_of(subject, design | rules, opened, list(shown), measure),
        "back": layout.context()["back"],
    }
    return render(request, "console/results/stimuli.html", context)
