"""Finding what a page is about."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from evalsite.console.pages import subject_named


def of_opened(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Give the view the study or game that the address names. A draft has a page of its own."""

    @wraps(view)
    def found(request: HttpRequest, name: str, **more: Any) -> HttpResponse:
        subject = subject_named(name)
        if subject.state == subject.State.DRAFT:
            return redirect("draft", name)
        return view(request, subject, **more)

    return found
