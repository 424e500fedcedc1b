"""The first page: every study and game, or those in the archive."""

from django.db.models import Value
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from evalsite.console.pages import paged
from evalsite.corpus.models import Dataset, System
from evalsite.crowd.models import Reported, Subject
from evalsite.crowd.subjects import kinds, models_of
from evalsite.judgments.models import Import

ON_A_PAGE = 20


@require_safe
def studies(request: HttpRequest) -> HttpResponse:
    archived = "archived" in request.GET
    first, *rest = (
        model.objects.filter(archived=archived).values_list("created_at", "id", Value(model.noun))
        for model in models_of(Subject)
    )
    page = paged(request, first.union(*rest).order_by("-created_at", "-id"), ON_A_PAGE)
    rows = {}
    for kind in kinds():
        found = kind.model.listed().in_bulk([key for _, key, noun in page if noun == kind.model.noun])
        for key, tally in kind.tallies(list(found.values())).items():
            rows[key, kind.model.noun] = found[key], tally
    context = {
        "page": page,
        "rows": [rows[key, noun] for _, key, noun in page],
        "imports": Import.listed().filter(archived=archived).order_by("-created_at"),
        "archived": archived,
        "has_archive": any(model.objects.filter(archived=True).exists() for model in models_of(Reported)),
    }
    steps = {"has_data": Dataset.objects.exists, "has_system": System.objects.exists}
    return render(request, "console/studies.html", context | steps)
