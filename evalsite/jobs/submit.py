"""What requests for jobs share. Whatever needs no torch is checked before anything is stored."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from typing import Any

from django.conf import settings as site
from django.db import transaction

from analysis.messages import Remedy, UserError
from evalsite.config.extras import install_advice
from evalsite.corpus.lookup import require
from evalsite.corpus.models import Dataset
from evalsite.errors import InputError
from evalsite.jobs import states
from evalsite.jobs.broker import wake
from evalsite.jobs.models import Job, TrainedModel
from evalsite.storage.database import writing
from generators.settings import Settings

INSTALL_MODELS = f"Models need PyTorch. {install_advice('models')}"


def can_run_models() -> bool:
    return all(find_spec(name) for name in ("torch", "torchvision", "safetensors"))


@contextmanager
def blaming(field: str) -> Iterator[None]:
    """Give this field to an error that names none, as those of a general check do."""
    try:
        yield
    except UserError as error:
        error.field = error.field or field
        raise


def find_model(dataset: Dataset, name: str) -> TrainedModel:
    require("model", name, dataset.trained_models.values_list("name", flat=True), f" trained on {dataset}")
    return dataset.trained_models.get(name=name)


def retry(number: int) -> Job:
    """Queue a failed, cancelled or abandoned job again. It resumes where it can."""
    job = states.find_job(number)
    if "upload" in job.arguments and job.ended:
        raise InputError("Its files were removed when it ended. Upload them again.")
    if job.needs_torch:
        require_runner(queue=True)
    with writing():
        # A model has one unfinished training job at most, so this cannot start a second.
        needed = job.model.start if job.model and job.kind == Job.Kind.TRAIN else job.model
        job = states.requeue(job, foreground=False, after=training_in_the_way(needed, queue=True))
        if job.needs_torch:
            transaction.on_commit(partial(wake, job.pk))
    return job


def submit_plain(kind: str, title: str, arguments: dict[str, Any]) -> Job:
    """Queue a job that needs no PyTorch, which `serve` runs."""
    with writing():
        return Job.objects.create(kind=kind, title=title, arguments=arguments)


def submit(asked: Job) -> Job:
    """Store a new job. Asking again for an unfinished one gives that, so that what waits for it goes on."""
    changes = {"arguments": asked.arguments, "after": asked.after, "foreground": asked.foreground}
    with writing():
        alike = Job.objects.filter(kind=asked.kind, model=asked.model).exclude(state=Job.State.DONE)
        same = [j for j in alike.order_by("id") if j.kind == Job.Kind.TRAIN or j.arguments == asked.arguments]
        if (job := same[-1] if same else asked) is asked:
            job.save()
        elif job.ended:
            job = states.requeue(job, **changes)
        else:
            changes["foreground"] = job.foreground and asked.foreground
            Job.objects.filter(pk=job.pk).update(**changes)
            job.refresh_from_db()
        if job.needs_torch and not asked.foreground:
            transaction.on_commit(partial(wake, job.pk))
    return job


def training_in_the_way(model: TrainedModel | None, queue: bool) -> Job | None:
    """Give the job that must end before the model can be used. Only a queued job can wait for it."""
    if model is None or model.summary is not None:
        return None
    job = model.jobs.filter(kind=Job.Kind.TRAIN).latest("id")
    if job.ended or job.stranded:
        remedy = Remedy(f"Run `train` again, or `job retry {job.pk}`.", f"Retry job {job.pk} first.")
        raise InputError(f"The training of {model} did not finish. ", remedy)
    if not queue:
        raise InputError(f"{model} is still in training (job {job.pk}). Add --queue to run when it is done.")
    return job


def require_pictures(settings: Settings, dataset: Dataset, split: str) -> None:
    pictured = dataset.targets.filter(split=split).exclude(object__picture__file="")
    if settings.needs_pictures and not pictured.exists():
        raise InputError(
            f"{settings.features} features need pictures, and {split} of {dataset} has none. ",
            Remedy(
                "Run import_dataset again with --images, or train with --features geometry.",
                "Add its pictures under Data, or use geometry features.",
            ),
        )


def has_runner(queue: bool) -> bool:
    """Tell whether a job that needs PyTorch can run. Only with Redis can another machine take it."""
    return bool(queue and site.REDIS_URL) or can_run_models()


def require_runner(queue: bool) -> None:
    if not has_runner(queue):
        raise InputError(INSTALL_MODELS)
