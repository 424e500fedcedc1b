from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from evalsite.corpus.models import Dataset, Target
from evalsite.game import lifecycle as game_lifecycle
from evalsite.game import progress as game_progress
from evalsite.game.models import Game
from evalsite.jobs.models import Job
from evalsite.studies.lifecycle import join_link
from evalsite.studies.models import Study
from evalsite.studies.progress import progress_of

RECENT_JOBS = 10


@require_safe
@never_cache
def studies(request: HttpRequest) -> HttpResponse:
    rows = [
        {"study": study, "progress": progress_of(study), "link": join_link(study)}
        for study in Study.objects.order_by("-created_at")
    ]
    games = [
        {"game": game, "progress": game_progress.progress_of(game), "link": game_lifecycle.join_link(game)}
        for game in Game.objects.order_by("-created_at")
    ]
    jobs = Job.objects.select_related("after").order_by("-id")[:RECENT_JOBS]
    datasets = Dataset.objects.filter(Exists(Target.objects.filter(dataset=OuterRef("pk")))).order_by("name")
    context = {"rows": rows, "games": games, "datasets": datasets, "jobs": jobs}
    return render(request, "console/studies.html", context)
