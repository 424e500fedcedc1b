"""The draft methods paragraph and the datasheet, as a page and as files."""

from typing import TYPE_CHECKING

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from evalsite.console.pages import attachment
from evalsite.console.results.subjects import of_reported
from evalsite.crowd.models import Subject

if TYPE_CHECKING:
    from analysis.writeup.document import WriteUp

TYPES = {"md": "text/markdown", "tex": "text/x-tex"}


def write_up_of(subject: Subject) -> "WriteUp":
    from analysis.writeup.build import write_up
    from evalsite.console.results.facts import facts_of

    return write_up(facts_of(subject))


@of_reported
def page(request: HttpRequest, subject: Subject) -> HttpResponse:
    context = {"study": subject, "document": write_up_of(subject)}
    return render(request, "console/results/write_up.html", context)


@of_reported
def file(request: HttpRequest, subject: Subject, format: str) -> HttpResponse:
    from analysis.writeup.formats import FORMATS

    if format not in FORMATS:
        raise Http404
    text = FORMATS[format](write_up_of(subject))
    return attachment(text, f"{subject.name}-write-up.{format}", f"{TYPES[format]}; charset=utf-8")
