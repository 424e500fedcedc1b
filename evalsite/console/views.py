"""The first page: every study and game."""

from django.db.models import Value
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from evalsite.console.pages import paged
from evalsite.corpus.models import Dataset, System
from evalsite.crowd.subjects import kinds
from evalsite.judgments.models import Import

ON_A_PAGE = 20


@require_safe
def studies(request: HttpRequest) -> HttpResponse:
    first, *rest = (k.model.objects.values_list("created_at", "id", Value(k.model.noun)) for k in kinds())
    page = paged(request, first.union(*rest).order_by("-created_at", "-id"), ON_A_PAGE)
    rows = {}
    for kind in kinds():
        found = kind.model.objects.in_bulk([key for _, key, noun in page if noun == kind.model.noun])
        for key, tally in kind.tallies(list(found.values())).items():
            rows[key, kind.model.noun] = found[key], tally
    context = {
        "page": page,
        "rows": [rows[key, noun] for _, key, noun in page],
        "imports": Import.objects.defer("judgments").order_by("-created_at"),
    }
    steps = {"has_data": Dataset.objects.exists, "has_system": System.objects.exists}
    return render(request, "console/studies.html", context | steps)
