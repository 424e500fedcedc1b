"""Downloading a dataset or a system's outputs from the site, and COCO's pictures to it."""

from typing import Any

from django.db.models import Count
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from evalsite.console.accounts.roles import analysts_may_post, researchers_only
from evalsite.console.pages import attachment
from evalsite.corpus.lookup import split_order
from evalsite.corpus.models import HUMAN, Dataset
from evalsite.corpus.outputs import outputs_file
from evalsite.errors import InputError
from evalsite.jobs.models import Job
from evalsite.jobs.submit import submit_plain
from evalsite.jobs.transfers import export_of
from evalsite.storage.database import writing


@require_safe
def outputs(request: HttpRequest, key: int) -> HttpResponse:
    from evalsite.corpus.writers.unc import safe_name

    dataset, system = get_object_or_404(Dataset, pk=key), request.GET.get("system", HUMAN)
    try:
        content = outputs_file(dataset.name, system)
    except InputError as error:
        raise Http404 from error
    return attachment(content, safe_name(f"{dataset}-{system}") + ".json", "application/json")


def last_export(dataset: Dataset) -> Job | None:
    return Job.objects.filter(kind=Job.Kind.EXPORT_DATASET, arguments__dataset=dataset.pk).last()


def usable_export(dataset: Dataset) -> Job | None:
    """Find the export that is on its way or ready, if it has every picture that the dataset has by now."""
    job = last_export(dataset)
    if job is None or job.arguments["pictures"] != _pictures_held(dataset):
        return None
    return job if not job.ended or (job.state == Job.State.DONE and export_of(job).exists()) else None


def _pictures_held(dataset: Dataset) -> int:
    return dataset.pictures.exclude(file="").count()


@analysts_may_post
@require_POST
def pack(request: HttpRequest, key: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=key)
    page = reverse("dataset", args=[key])
    with writing():
        if usable_export(dataset) is None:
            asked = {"dataset": key, "pictures": _pictures_held(dataset), "next": page}
            submit_plain(Job.Kind.EXPORT_DATASET, f"Pack {dataset} for download", asked)
    return redirect(f"{page}#export")


@require_safe
def packed(request: HttpRequest, key: int) -> HttpResponseBase:
    from evalsite.corpus.writers.unc import safe_name

    dataset = get_object_or_404(Dataset, pk=key)
    job = usable_export(dataset)
    if job is None or not job.ended:
        return redirect("dataset", key)
    name = f"{safe_name(dataset.name)}.zip"
    response = FileResponse(export_of(job).open("rb"), as_attachment=True, filename=name)
    response.block_size = 2**20
    return response


def fetchable(dataset: Dataset) -> dict[str, int]:
    """Count how many of COCO's pictures each split lacks."""
    lacking = dataset.targets.filter(object__picture__file="", object__picture__file_name__startswith="COCO_")
    counts = dict(lacking.values_list("split").annotate(Count("object__picture", distinct=True)))
    return {split: counts[split] for split in sorted(counts, key=split_order)}


@researchers_only
@require_POST
def fetch(request: HttpRequest, key: int) -> HttpResponse:
    dataset, split = get_object_or_404(Dataset, pk=key), request.POST.get("split")
    page = reverse("dataset", args=[key])
    if split not in fetchable(dataset):
        return redirect(page)
    asked = {"dataset": key, "splits": [split], "next": page}
    job = queue_once(Job.Kind.FETCH_PICTURES, f"Download the pictures of {dataset}, {split}", asked)
    return redirect("job", job.pk)


def queue_once(kind: str, title: str, asked: dict[str, Any]) -> Job:
    """Queue a job that needs no PyTorch, unless the same one is under way."""
    with writing():
        under_way = Job.objects.filter(kind=kind, ended_at=None)
        return next((job for job in under_way if job.arguments == asked), None) or submit_plain(
            kind, title, asked
        )
