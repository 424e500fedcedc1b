"""What the console's views share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import Http404, HttpRequest

from evalsite.errors import InputError
from evalsite.game.models import Game
from evalsite.studies.models import Study
from generators.errors import GeneratorError
from marketplace.errors import ServiceError

MENDABLE = (InputError, GeneratorError, ServiceError)


class Form(forms.Form):
    """`{{ form }}` gives each field with its label, help and errors."""

    template_name = "console/fields.html"

    def __init__(self, *arguments: Any, **options: Any) -> None:
        options.setdefault("label_suffix", "")
        super().__init__(*arguments, **options)


@contextmanager
def errors_shown(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    """Put what the user can mend beside this field, or at the top of the form."""
    try:
        yield
    except MENDABLE as error:
        form.add_error(field, str(error))


@contextmanager
def errors_flashed(request: HttpRequest) -> Iterator[None]:
    """The same for a button with no fields, on the next page."""
    try:
        yield
    except MENDABLE as error:
        messages.error(request, str(error))


def paged(request: HttpRequest, rows: Any, size: int = 50) -> "Page[Any]":
    return Paginator(rows, size).get_page(request.GET.get("page"))


def subject_named(name: str) -> Study | Game:
    kinds = () if "\0" in name else (Study, Game)
    for kind in kinds:
        if subject := kind.objects.filter(name=name).first():
            return subject
    raise Http404
