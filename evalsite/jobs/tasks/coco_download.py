"""The job that downloads COCO pictures. What it has attached stays, even if it fails or is cancelled."""

from collections.abc import Callable
from itertools import count

from evalsite.corpus import coco_download
from evalsite.corpus.models import Dataset
from evalsite.jobs.models import Job
from generators.observer import Observer


def fetch_pictures(job: Job, observer: Observer) -> Callable[[], str]:
    dataset = Dataset.objects.get(pk=job.arguments["dataset"])
    missing, done = (
        coco_download.lacking(dataset, coco_download.pictures_of(dataset, job.arguments["splits"])),
        count(1),
    )
    coco_download.fetch_pictures(
        missing,
        coco_download.COCO,
        lambda: observer.progress("Downloading pictures", next(done), len(missing)),
    )
    return lambda: f"Pictures attached to {dataset}: {len(missing):,}."
