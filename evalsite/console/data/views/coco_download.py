"""What `fetch_pictures` does for a split."""

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from evalsite.console.accounts.roles import researchers_only
from evalsite.corpus.lookup import split_order
from evalsite.corpus.models import Dataset
from evalsite.jobs.models import Job
from evalsite.jobs.submit import submit_plain
from evalsite.storage.database import writing


def fetchable(dataset: Dataset) -> dict[str, int]:
    """How many of COCO's pictures each split lacks."""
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
    with writing():
        under_way = Job.objects.filter(kind=Job.Kind.FETCH_PICTURES, ended_at=None)
        job = next((each for each in under_way if each.arguments == asked), None) or submit_plain(
            Job.Kind.FETCH_PICTURES, f"Download the pictures of {dataset}, {split}", asked
        )
    return redirect("job", job.pk)
