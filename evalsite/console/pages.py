"""What the console's views share."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import wraps
from itertools import chain
from typing import Any, NamedTuple, TypeVar, cast

from django import forms
from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import content_disposition_header

from analysis.messages import UserError, on_page
from evalsite.crowd.models import Subject
from evalsite.crowd.subjects import Found, find
from evalsite.errors import InputError
from marketplace.errors import ServiceError

Row = TypeVar("Row", bound=Model)

MENDABLE = (UserError, ServiceError)
MORE = "More settings"


class Fold(NamedTuple):
    """Some of a form's fields, folded away under a title."""

    title: str
    fields: list[forms.BoundField]
    is_open: bool
    note: str


class Form(forms.Form):
    """The base of the console's forms. `{{ form }}` gives each field with its label, help and errors."""

    template_name = "console/fields.html"
    main: Sequence[str] = ()
    """If it is given, only these fields show at first. The rest are in `folded`, or else under MORE."""
    folded: Mapping[str, Sequence[str]] = {}
    fold_notes: Mapping[str, str] = {}
    css_class = "fields"
    """It lays out the main fields, and those of each fold."""
    renamed: Mapping[str, str] = {}
    """The field of each option that messages call by another name."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        options.setdefault("label_suffix", "")
        super().__init__(*arguments, **options)

    def offer(self, name: str, values: Iterable[str], unset: str = "") -> None:
        """Give a list its choices, after an empty one with the label `unset` if there is one."""
        choices = [("", unset)] * bool(unset) + [(each, each) for each in values]
        cast(forms.ChoiceField, self.fields[name]).choices = choices

    def main_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.main if name in self.fields]

    def folds(self) -> list[Fold]:
        placed = {*self.main, *chain(*self.folded.values())}
        groups = {title: [self[name] for name in names] for title, names in self.folded.items()}
        groups[MORE] = [field for field in self.visible_fields() if field.name not in placed]
        return [
            Fold(title, fields, any(map(self.opens_fold, fields)), self.fold_notes.get(title, ""))
            for title, fields in groups.items()
            if fields
        ]

    def opens_fold(self, field: forms.BoundField) -> bool:
        return bool(field.errors)


@contextmanager
def errors_shown(form: Form, field: str | None = None) -> Iterator[None]:
    """Put what the user can mend beside the field that the error names, or else this one, or at the top."""
    try:
        yield
    except MENDABLE as error:
        fields = {name: name for name in form.fields} | dict(form.renamed)
        labels = {option: str(form[name].label) for option, name in fields.items()}
        form.add_error(fields.get(getattr(error, "field", ""), field), on_page(error, labels))


@contextmanager
def errors_flashed(request: HttpRequest) -> Iterator[None]:
    """Show what the user can mend on the next page, for a button that has no fields."""
    try:
        yield
    except MENDABLE as error:
        messages.error(request, on_page(error))


def paged(request: HttpRequest, rows: Any, size: int = 50) -> "Page[Any]":
    return Paginator(rows, size).get_page(request.GET.get("page"))


def subject_named(name: str) -> Subject:
    return found_or_404(name, Subject)


def found_or_404(name: str, among: type[Found]) -> Found:
    """Find the study, game or import that a page's address names."""
    try:
        return find(name, among)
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
    """Give the arguments that bind a form with files, if it was posted."""
    return (request.POST, request.FILES) if request.method == "POST" else ()


def of_opened(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Give the view the study or game that the address names. A draft has a page of its own."""

    @wraps(view)
    def found(request: HttpRequest, name: str, **more: Any) -> HttpResponse:
        subject = subject_named(name)
        if subject.state == subject.State.DRAFT:
            return redirect("draft", name)
        return view(request, subject, **more)

    return found
