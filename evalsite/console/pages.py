"""What the console's views share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django import forms
from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header

from analysis.messages import UserError, on_page
from evalsite.crowd.models import Subject
from evalsite.crowd.subjects import find
from evalsite.errors import InputError
from marketplace.errors import ServiceError

Row = TypeVar("Row", bound=Model)

MENDABLE = (UserError, ServiceError)


class Form(forms.Form):
    """`{{ form }}` gives each field with its label, help and errors."""

    template_name = "console/fields.html"

    def __init__(self, *arguments: Any, **options: Any) -> None:
        options.setdefault("label_suffix", "")
        super().__init__(*arguments, **options)


@contextmanager
def errors_shown(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    """Put what the user can mend beside the field that the error names, or else this one, or at the top."""
    try:
        yield
    except MENDABLE as error:
        labels = {each.name: str(each.label) for each in form}
        named = getattr(error, "field", None)
        form.add_error(named if named in labels else field, on_page(error, labels))


@contextmanager
def errors_flashed(request: HttpRequest) -> Iterator[None]:
    """The same for a button with no fields, on the next page."""
    try:
        yield
    except MENDABLE as error:
        messages.error(request, on_page(error))


def paged(request: HttpRequest, rows: Any, size: int = 50) -> "Page[Any]":
    return Paginator(rows, size).get_page(request.GET.get("page"))


def subject_named(name: str) -> Subject:
    try:
        return find(name)
    except InputError:
        raise Http404 from None


def named(rows: QuerySet[Row], name: str) -> Row:
    # PostgreSQL refuses even to look for a NUL.
    if "\0" in name:
        raise Http404
    return get_object_or_404(rows, name=name)


def attachment(content: bytes | str, filename: str, content_type: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, filename)}
    return HttpResponse(content, content_type, headers=headers)


def sent_with(request: HttpRequest) -> tuple[Any, ...]:
    """The arguments that bind a form with files, if it was posted."""
    return (request.POST, request.FILES) if request.method == "POST" else ()
