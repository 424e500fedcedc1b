"""The draft methods paragraph and the datasheet, as a page and as files."""

from typing import TYPE_CHECKING

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from evalsite.console.pages import attachment
from evalsite.console.results.subjects import of_one_moment, opened_named
from evalsite.game.models import Game
from evalsite.studies.models import Study

if TYPE_CHECKING:
    from analysis.writeup.document import WriteUp

TYPES = {"md": "text/markdown", "tex": "text/x-tex"}


def write_up_of(subject: Study | Game) -> "WriteUp":
    from analysis.writeup.build import write_up
    from evalsite.console.results.facts import facts_of

    return write_up(facts_of(subject))


@require_safe
@of_one_moment
def page(request: HttpRequest, name: str) -> HttpResponse:
    subject = opened_named(name)
    return render(
        request, "console/results/write_up.html", {"study": subject, "document": write_up_of(subject)}
    )


@require_safe
@of_one_moment
def file(request: HttpRequest, name: str, format: str) -> HttpResponse:
    from analysis.writeup.formats import FORMATS

    if format not in FORMATS:
        raise Http404
    text = FORMATS[format](write_up_of(opened_named(name)))
    return attachment(text, f"{name}-write-up.{format}", f"{TYPES[format]}; charset=utf-8")
