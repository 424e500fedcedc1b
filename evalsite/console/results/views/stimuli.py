"""The stimuli behind a cell of a result table."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import urlencode
from django.views.decorators.http import require_safe

from evalsite.console.pages import paged
from evalsite.console.results.subjects import (
    of_one_moment,
    opened_named,
    results_address,
    results_of,
    rules_in,
)
from evalsite.game.models import Game

PAGE = 12


@require_safe
@of_one_moment
def page(request: HttpRequest, name: str) -> HttpResponse:
    from analysis.studies.cells import Cell, open_cell
    from analysis.tasks import results_of as results_of_task
    from evalsite.console.results.cards import cards_of

    subject = opened_named(name)
    results = results_of(request, subject, **rules_in(request, subject))
    design, rules, report, judged = subject.design, results.rules, results.report, results.judged
    cell = Cell(*(request.GET.get(key, "") for key in Cell._fields))
    measures = {measure.name: measure for measure in judged.measures}
    if (
        cell.split not in report.summary["splits"]
        or cell.measure not in measures
        or len(set(cell.systems) & set(design["systems"])) < len(cell.systems)
        or (cell.distractors and isinstance(subject, Game))
    ):
        raise Http404
    measure = measures[cell.measure]
    opened = open_cell(judged.rows, cell, measure, design)
    shown = paged(request, list(opened.values.index), PAGE)
    asked = (cell.split, measure, {*cell.systems})
    context = {
        "study": subject,
        "legend": results_of_task(design).legend,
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
        "back": f"{results_address(subject)}?{urlencode(rules)}",
    }
    return render(request, "console/results/stimuli.html", context)
