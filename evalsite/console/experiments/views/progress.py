"""The list of experiments, and following, resuming or cancelling one."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from evalsite.console.experiments.stages import Stage, stages_of, tally
from evalsite.console.pages import errors_flashed, paged
from evalsite.console.speakers.views.jobs import PATIENCE, with_awaited
from evalsite.experiments import submit
from evalsite.experiments.models import Experiment
from evalsite.experiments.progress import Progress, progress_of
from evalsite.jobs.models import Job
from evalsite.plurals import counted

ON_A_PAGE = 10
MOST_LISTED = 5
"""Of running and of failed steps. The page of steps has the rest."""
UNDER_WAY = ("running", "queued")


def _progress(experiment: Experiment) -> Progress:
    now = progress_of(experiment)
    if now.jobs:
        with_awaited(now.jobs)
    return now


def _has_results(now: Progress) -> bool:
    return any(step.kind == "results" and step.stored for step in now.steps)


def device_of(experiment: Experiment) -> str:
    """Give the device that its latest jobs were asked to use."""
    job = experiment.jobs.filter(arguments__has_key="device").order_by("-id").first()
    return str(job.arguments["device"]) if job else "auto"


def queued_in_words(now: Progress) -> str:
    if not now.jobs:
        return f"There was nothing to do: {now.experiment} is up to date."
    return f"Queued {counted(len(now.jobs), 'job')}. The experiment goes on if you leave this page."


@require_safe
def listing(request: HttpRequest) -> HttpResponse:
    page = paged(request, Experiment.objects.order_by("-id"), ON_A_PAGE)
    rows = [(now, _has_results(now)) for now in map(_progress, page)]
    context = {"page": page, "rows": rows, "live": any(now.state in UNDER_WAY for now, _ in rows)}
    return render(request, "console/experiments/list.html", context)


@require_safe
def page(request: HttpRequest, key: int) -> HttpResponse:
    now = _progress(get_object_or_404(Experiment, pk=key))
    troubled = [step for step in now.steps if step.state in ("failed", "conflict")]
    context = {
        "experiment": now.experiment,
        "now": now,
        "live": now.state in UNDER_WAY,
        "stages": stages_of(now.steps),
        "running": [step for step in now.steps if step.state == "running"][:MOST_LISTED],
        "troubled": troubled[:MOST_LISTED],
        "more_troubled": len(troubled[MOST_LISTED:]),
        "drafts": [step for step in now.steps if step.kind == "draft" and step.stored],
        "has_results": _has_results(now),
        "can_resume": any(step.state not in ("done", *UNDER_WAY) for step in now.steps),
        "can_cancel": now.experiment.jobs.filter(ended_at=None).exists(),
        "unattended": now.state == "queued" and _is_unattended(now.experiment),
    }
    return render(request, "console/experiments/progress.html", context)


def _is_unattended(experiment: Experiment) -> bool:
    """Tell whether its jobs have waited for a while, with no worker at work on any job."""
    lately = timezone.now() - PATIENCE
    busy = Job.objects.filter(state=Job.State.RUNNING) | Job.objects.filter(ended_at__gt=lately)
    return not busy.exists() and not experiment.jobs.filter(created_at__gt=lately).exists()


@require_safe
def steps(request: HttpRequest, key: int) -> HttpResponse:
    """List the steps, or those of the `kind`, `dataset` and `state` that the address asks for."""
    now = _progress(get_object_or_404(Experiment, pk=key))
    kind, dataset, state = (request.GET.get(name, "") for name in ("kind", "dataset", "state"))
    stages = [each for each in stages_of(now.steps) if (each.kind, each.dataset) == (kind, dataset)]
    stage: Stage | None = next(iter(stages), None)
    own = stage.steps if stage else now.steps
    context = {
        "experiment": now.experiment,
        "now": now,
        "live": now.state in UNDER_WAY,
        "stage": stage,
        "state": state,
        "states": tally(own),
        "total": len(own),
        "page": paged(request, [step for step in own if state in ("", step.state)]),
    }
    return render(request, "console/experiments/steps.html", context)


@require_POST
def resume(request: HttpRequest, key: int) -> HttpResponse:
    experiment = get_object_or_404(Experiment, pk=key)
    with errors_flashed(request):
        now = submit.request(experiment.text, experiment.only, device_of(experiment))
        messages.success(request, queued_in_words(now))
    return redirect("experiment", key)


@require_POST
def cancel(request: HttpRequest, key: int) -> HttpResponse:
    with errors_flashed(request):
        count = submit.cancel(get_object_or_404(Experiment, pk=key))
        messages.success(request, f"Cancelled {counted(count, 'job')}. What is done stays.")
    return redirect("experiment", key)
