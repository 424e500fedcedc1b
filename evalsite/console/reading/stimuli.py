"""The stimuli behind a cell of a result table."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import urlencode
from django.views.decorators.http import require_safe

from evalsite.console.forms import RulesForm
from evalsite.console.pages import paged
from evalsite.console.reading.subjects import opened_named, results_address
from evalsite.console.results import results_of
from evalsite.game.models import Game
from evalsite.studies.models import Study

PAGE = 12


@require_safe
def page(request: HttpRequest, name: str) -> HttpResponse:
    from analysis.studies.cells import Cell, open_cell
    from evalsite.console.reading.cards import cards_of

    subject = opened_named(name)
    design, rules = subject.design, _rules(request, subject)
    report, judged = results_of(subject, **rules)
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
    opened = open_cell(judged.rows, cell, measure)
    shown = paged(request, list(opened.values.index), PAGE)
    asked = (cell.split, measure, {*cell.systems})
    context = {
        "study": subject,
        "is_game": isinstance(subject, Game),
        "report": report,
        "cell": cell,
        "measure": measure,
        "measures": judged.measures,
        "counts": opened.counts,
        "findings": [
            each for each in report.findings if (each.split, each.measure, {each.a, each.b}) == asked
        ],
        "page": shown,
        "cards": cards_of(subject, design | rules, opened, list(shown), measure),
        "back": f"{results_address(subject)}?{urlencode(rules)}",
    }
    return render(request, "console/reading/stimuli.html", context)


def _rules(request: HttpRequest, subject: Study | Game) -> dict[str, Any]:
    if isinstance(subject, Game):
        return {}
    form = RulesForm(subject.design, request.GET)
    if not form.is_valid():
        raise Http404
    return form.rules()
