"""The stimuli behind a cell of a result table."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from evalsite.console.pages import paged
from evalsite.console.results.subjects import layout_of, of_reported

PAGE = 12


@of_reported
def page(request: HttpRequest, subject: Any) -> HttpResponse:
    from analysis.studies.cells import Cell, open_cell
    from evalsite.console.results.cards import cards_of

    layout = layout_of(request, subject)
    design, rules, report, reporter = subject.design, layout.results.rules, layout.report, layout.reporter
    judged = reporter.judged(layout.results.data, rules)
    cell = Cell(*(request.GET.get(key, "") for key in Cell._fields))
    measures = {measure.name: measure for measure in judged.measures}
    if (
        cell.split not in report.summary["splits"]
        or cell.measure not in measures
        or len(set(cell.systems) & set(design["systems"])) < len(cell.systems)
        or (cell.distractors and not reporter.counts_distractors)
    ):
        raise Http404
    measure = measures[cell.measure]
    opened = open_cell(judged.rows, cell, measure)
    shown = paged(request, list(opened.values.index), PAGE)
    asked = (cell.split, measure, {*cell.systems})
    context = {
        "study": subject,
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
