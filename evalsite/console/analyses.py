"""How people and systems refer, as a page and its files. pandas is imported only once one is asked for."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import urlencode
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from evalsite.console.results import report_file, report_page
from evalsite.corpus.models import Dataset
from evalsite.errors import InputError
from evalsite.game.models import Game

TEMPLATE = "console/analysis.html"


def _source(kind: str, name: str) -> Dataset | Game:
    return get_object_or_404(Game, name=name) if kind == "game" else get_object_or_404(Dataset, name=name)


def _choice(request: HttpRequest) -> tuple[list[str], str | None]:
    return request.GET.getlist("system"), request.GET.get("split") or None


@require_safe
@never_cache
def page(request: HttpRequest, kind: str, name: str) -> HttpResponse:
    from evalsite.reports.analysing import dataset_of, kept_analysis, splits_of

    source, (chosen, split) = _source(kind, name), _choice(request)
    context = {
        "study": source,
        "kind": kind,
        "systems": dataset_of(source).systems.order_by("name").values_list("name", flat=True),
        "splits": splits_of(source),
        "chosen": chosen,
        "split": split,
        "rules": urlencode({"system": chosen, "split": split or ""}, doseq=True),
        "file_route": f"{kind}-analysis-file",
    }
    try:
        report = kept_analysis(source, chosen, split)
    except InputError as error:
        return render(request, TEMPLATE, context | {"error": error}, status=400)
    parts = [(table, report.charts.get(key)) for key, table in report.tables.items()]
    return report_page(request, report, TEMPLATE, context | {"parts": parts})


@require_safe
@never_cache
def file(request: HttpRequest, kind: str, name: str, part: str, format: str) -> HttpResponse:
    from evalsite.reports.analysing import kept_analysis

    try:
        report = kept_analysis(_source(kind, name), *_choice(request))
    except InputError as error:
        raise Http404 from error
    return report_file(report, name, part, format)
