"""Watching jobs of every kind, and cancelling or retrying them."""

from collections.abc import Callable, Iterable
from datetime import timedelta

from django.db.models import Prefetch, Q, QuerySet, prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST, require_safe

from evalsite.audit.log import record
from evalsite.config.environment import chat_endpoints
from evalsite.console.pages import errors_flashed, paged
from evalsite.console.speakers.filters import JobFilter
from evalsite.console.speakers.views.scores import scores_address
from evalsite.corpus.models import Dataset
from evalsite.errors import InputError
from evalsite.experiments.models import Experiment
from evalsite.jobs import states, submit
from evalsite.jobs.models import Job
from generators.vlm.endpoints import check_endpoint

LOG_LINES = 200
PATIENCE = timedelta(seconds=30)


def with_awaited(jobs: Iterable[Job]) -> list[Job]:
    """Load the jobs that these wait for, which their status needs, in a few queries however many."""
    listed = list(jobs)
    awaited = Job.objects.filter(pk__in=Job.objects.filter(state=Job.State.QUEUED).values("after")).in_bulk()
    prefetch_related_objects([*listed, *awaited.values()], "after_all")
    several = [each for job in listed for each in job.after_all.all()]
    prefetch_related_objects(several, "after_all")
    for job in (*listed, *awaited.values(), *several):
        if job.after_id in awaited:
            job.after = awaited[job.after_id]
    return listed


def listed_jobs() -> QuerySet[Job]:
    """Give the jobs with their experiments, newest first, after running ones that a queue would hide."""
    experiments = Prefetch("experiments", Experiment.objects.only("name"))
    return (
        Job.objects.alias(waits=~Q(state=Job.State.RUNNING))
        .order_by("waits", "-id")
        .prefetch_related(experiments)
    )


@require_safe
def listing(request: HttpRequest) -> HttpResponse:
    form = JobFilter(request.GET)
    page = paged(request, form.narrow(listed_jobs()))
    live = Job.objects.filter(state__in=states.UNENDED).exists()
    context = {"form": form, "page": page, "jobs": with_awaited(page), "live": live}
    return render(request, "console/speakers/jobs.html", context)


@require_safe
def page(request: HttpRequest, key: int) -> HttpResponse:
    (job,) = with_awaited([get_object_or_404(listed_jobs(), pk=key)])
    lines = list(job.log.order_by("-id")[: LOG_LINES + 1])
    waiting = job.state == Job.State.QUEUED and not job.awaited
    alike = Job.objects.filter(state=Job.State.RUNNING, foreground=False, needs_torch=job.needs_torch)
    ahead = alike.first() if waiting else None
    context = {
        "job": job,
        "lines": lines[:LOG_LINES][::-1],
        "cut": len(lines) > LOG_LINES,
        "ahead": ahead,
        "unattended": waiting and not ahead and timezone.now() - job.created_at > PATIENCE,
        "next": _next(job) if job.state == Job.State.DONE else None,
    }
    return render(request, "console/speakers/job.html", context)


def _next(job: Job) -> str | None:
    asked = job.arguments
    if url_has_allowed_host_and_scheme(address := asked.get("next"), allowed_hosts=None):
        return str(address)
    if "experiment" in asked:
        return reverse("experiment", args=[asked["experiment"]])
    if job.kind == Job.Kind.TRAIN:
        return reverse("model", args=[job.model_id])
    if job.kind != Job.Kind.GENERATE or asked.get("preview"):
        return None
    dataset = Dataset.objects.filter(name=asked["dataset"]).first()
    return scores_address(dataset, list(dict(asked["systems"])), asked["split"]) if dataset else None


@require_POST
def cancel(request: HttpRequest, key: int) -> HttpResponse:
    return _steer(request, key, states.cancel, "Cancelled")


@require_POST
def retry(request: HttpRequest, key: int) -> HttpResponse:
    return _steer(request, key, _retry_if_listed, "Retried")


def _retry_if_listed(key: int) -> Job:
    """Refuse a job that would send the site's key to a server that only a command may name."""
    asked = states.find_job(key).arguments
    for part in (asked, asked.get("listener", {}), asked.get("rerank", {})):
        if part.get("endpoint") and (endpoint := check_endpoint(part["endpoint"])) not in chat_endpoints():
            raise InputError(
                f"This job calls {endpoint}, which the site's REFSTUDY_CHAT_ENDPOINTS does not list. "
                "Run the command that started it again, and it goes on from the replies that were kept."
            )
    return submit.retry(key)


def _steer(request: HttpRequest, key: int, change: Callable[[int], Job], verb: str) -> HttpResponse:
    job = get_object_or_404(Job, pk=key)
    with errors_flashed(request):
        change(key)
        record("", f"{verb} job {key}: {job.title}.")
    if job.model_id and request.POST.get("back") == "model":
        return redirect("model", job.model_id)
    return redirect("job", key)
