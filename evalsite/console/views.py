"""The first page: every study and game."""

from django.db.models import Value
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from evalsite.console.accounts.views import follow_signin_link as follow_signin_link
from evalsite.console.pages import paged
from evalsite.corpus.models import Dataset, System
from evalsite.game import lifecycle as game_lifecycle
from evalsite.game import progress as game_progress
from evalsite.game.models import Game
from evalsite.judgments.models import Import
from evalsite.studies import lifecycle, progress
from evalsite.studies.models import Study

ON_A_PAGE = 20


@require_safe
def studies(request: HttpRequest) -> HttpResponse:
    of_studies = Study.objects.values_list("created_at", "id", Value("study"))
    of_games = Game.objects.values_list("created_at", "id", Value("game"))
    page = paged(request, of_studies.union(of_games).order_by("-created_at", "-id"), ON_A_PAGE)
    studies = Study.objects.in_bulk([key for _, key, kind in page if kind == "study"])
    games = Game.objects.in_bulk([key for _, key, kind in page if kind == "game"])
    tallies, game_tallies = progress.tallies_of(list(studies)), game_progress.tallies_of(list(games.values()))
    rows = [
        (kind, studies[key], tallies[key], lifecycle.join_link(studies[key]))
        if kind == "study"
        else (kind, games[key], game_tallies[key], game_lifecycle.join_link(games[key]))
        for _, key, kind in page
    ]
    context = {
        "page": page,
        "rows": rows,
        "imports": Import.objects.defer("judgments").order_by("-created_at"),
    }
    steps = {"has_data": Dataset.objects.exists, "has_system": System.objects.exists}
    return render(request, "console/studies.html", context | steps)
