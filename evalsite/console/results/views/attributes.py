"""How people and systems refer, as a page and its files. pandas is imported only once one is asked for."""

from functools import partial
from typing import TYPE_CHECKING

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.http import urlencode
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from analysis.messages import on_page
from evalsite.console.pages import errors_shown, named, sent_with
from evalsite.console.results.forms import WordsForm
from evalsite.console.results.responses import download, report_file, report_page, zip_of
from evalsite.errors import InputError

if TYPE_CHECKING:
    from evalsite.reports.sources import Source

TEMPLATE = "console/analysis.html"


def _source(kind: str, name: str) -> "Source":
    from evalsite.reports.sources import SOURCES

    return SOURCES[kind](named(SOURCES[kind].model.objects.all(), name))


def _choice(request: HttpRequest) -> tuple[list[str], str | None]:
    return request.GET.getlist("system"), request.GET.get("split") or None


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def page(request: HttpRequest, kind: str, name: str) -> HttpResponse:
    from evalsite.reports.attributes import keep_words, kept_analysis, kept_words

    source, (chosen, split) = _source(kind, name), _choice(request)
    asked, words = {"system": chosen, "split": split or ""}, request.GET.get("words", "")
    form = WordsForm(*sent_with(request))
    if form.is_valid():
        with errors_shown(form, "words"):
            words = keep_words(form.cleaned_data["words"].read())
            return HttpResponseRedirect(f"?{urlencode(asked | {'words': words}, doseq=True)}")
    context = {
        "form": form,
        "words": words,
        "study": source.row,
        "kind": kind,
        "systems": source.dataset.systems.order_by("name").values_list("name", flat=True),
        "splits": source.splits(),
        "chosen": chosen,
        "split": split,
        "query": urlencode(asked | ({"words": words} if words else {}), doseq=True),
        "file_route": f"{kind}-analysis-file",
    }
    try:
        tagger = kept_words(words)
        context["own_words"] = bool(words)
        report = kept_analysis(source, chosen, split, tagger)
    except InputError as error:
        return render(request, TEMPLATE, context | {"error": on_page(error)}, status=400)
    parts = [(table, report.charts.get(key)) for key, table in report.tables.items()]
    return report_page(request, report, TEMPLATE, context | {"parts": parts})


@require_safe
@never_cache
def file(request: HttpRequest, kind: str, name: str, part: str, format: str) -> HttpResponse:
    from analysis.attributes.folder import write_analysis
    from analysis.attributes.word_file import to_toml
    from evalsite.reports import attributes

    source = _source(kind, name)
    try:
        tagger = attributes.kept_words(request.GET.get("words", ""))
        report = attributes.kept_analysis(source, *_choice(request), tagger)
        if (part, format) == ("analysis", "zip"):
            analysis = attributes.analysis_of(source, *_choice(request), tagger)
            content = zip_of(partial(write_analysis, analysis, tagger))
            return download(content, report, f"{name}-{part}", format)
    except InputError as error:
        raise Http404 from error
    if (part, format) == ("words", "toml"):
        return download(to_toml(tagger).encode(), report, part, format)
    return report_file(report, name, part, format)
