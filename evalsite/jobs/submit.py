"""What requests for jobs share. Whatever needs no torch is checked before anything is stored."""

from functools import partial
from importlib.util import find_spec
from typing import Any

from django.conf import settings as site
from django.db import transaction

from evalsite.config.extras import install_advice
from evalsite.corpus.lookup import require
from evalsite.corpus.models import Dataset
from evalsite.errors import InputError
from evalsite.jobs import states
from evalsite.jobs.broker import wake
from evalsite.jobs.models import Job, Speaker
from evalsite.storage.database import writing
from generators.settings import Settings

INSTALL_MODELS = f"Models need PyTorch. {install_advice('models')}"


def can_run_models() -> bool:
    return all(find_spec(name) for name in ("torch", "torchvision", "safetensors"))


def find_speaker(dataset: Dataset, name: str) -> Speaker:
    require("model", name, dataset.speakers.values_list("name", flat=True), f" trained on {dataset}")
    return dataset.speakers.get(name=name)


def retry(number: int) -> Job:
    """Queue a failed, cancelled or abandoned job again. It resumes where it can."""
    job = states.find_job(number)
    if "upload" in job.arguments and job.ended:
        raise InputError("Its files were removed when it ended. Upload them again.")
    if job.speaker is None:
        return states.requeue(job, foreground=False)
    require_runner(queue=True)
    with writing():
        # A model has one unfinished training job at most, so this cannot start a second.
        needed = job.speaker.start if job.kind == Job.Kind.TRAIN else job.speaker
        job = states.requeue(job, foreground=False, after=needed and training_in_the_way(needed, queue=True))
        transaction.on_commit(partial(wake, job.pk))
    return job


def submit_plain(kind: str, title: str, arguments: dict[str, Any]) -> Job:
    """Queue a job that is about no model. `serve` runs it, with or without PyTorch."""
    with writing():
        return Job.objects.create(kind=kind, title=title, arguments=arguments)


def submit(
    kind: Job.Kind, title: str, speaker: Speaker, arguments: dict[str, Any], after: Job | None, queue: bool
) -> Job:
    """Asking again for what is unfinished gives the same job, so that what waits for it goes on."""
    unfinished = speaker.jobs.filter(kind=kind).exclude(state=Job.State.DONE).order_by("-id")
    job = next((each for each in unfinished if kind == Job.Kind.TRAIN or each.arguments == arguments), None)
    changes = {"arguments": arguments, "after": after, "foreground": not queue}
    if job is None:
        job = Job.objects.create(kind=kind, title=title, speaker=speaker, **changes)
    elif job.ended:
        job = states.requeue(job, **changes)
    else:
        Job.objects.filter(pk=job.pk).update(**changes | {"foreground": job.foreground and not queue})
        job.refresh_from_db()
    if queue:
        transaction.on_commit(partial(wake, job.pk))
    return job


def training_in_the_way(speaker: Speaker, queue: bool) -> Job | None:
    if speaker.summary is not None:
        return None
    job = speaker.jobs.filter(kind=Job.Kind.TRAIN).latest("id")
    if job.ended or job.stranded:
        raise InputError(
            f"The training of {speaker} did not finish. Run `train` again, or `job retry {job.pk}`."
        )
    if not queue:
        raise InputError(
            f"{speaker} is still in training (job {job.pk}). Add --queue to run when it is done."
        )
    return job


def require_pictures(settings: Settings, dataset: Dataset, split: str) -> None:
    if (
        settings.needs_pictures
        and not dataset.targets.filter(split=split).exclude(object__picture__file="").exists()
    ):
        raise InputError(
            f"{settings.features} features need pictures, and {split} of {dataset} has none. "
            "Run import_dataset again with --images, or train with --features geometry."
        )


def require_runner(queue: bool) -> None:
    """Only with Redis can the job run on another machine than this."""
    if not (queue and site.REDIS_URL) and not can_run_models():
        raise InputError(INSTALL_MODELS)
