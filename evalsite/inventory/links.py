"""The studies, games, jobs and origins that name a dataset, a system or a model."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from evalsite.corpus.models import Dataset, System
from evalsite.crowd.models import Subject
from evalsite.crowd.subjects import kinds
from evalsite.experiments.models import Experiment
from evalsite.inventory import leftovers
from evalsite.jobs.models import Job
from evalsite.jobs.transfers import export_of, place
from evalsite.studies.models import Study

DELETED = "{} (deleted)"
"""What origins and the log call something that is gone, so that its name can be given to another."""


def subjects_on(dataset: Dataset) -> list[Subject]:
    return [each for kind in kinds() for each in kind.model.objects.filter(dataset=dataset).order_by("pk")]


def lock_subjects_on(dataset: Dataset) -> None:
    """Keep the dataset's drafts from being opened or edited until the transaction ends."""
    for kind in kinds():
        list(kind.model.objects.select_for_update().filter(dataset=dataset).order_by("pk").values_list("pk"))


def drafts_among(subjects: Iterable[Subject]) -> list[Subject]:
    return [each for each in subjects if each.state == each.State.DRAFT]


def opened_among(subjects: Iterable[Subject]) -> list[str]:
    return [f"the opened {each.noun} {each.name!r}" for each in subjects if each.state != each.State.DRAFT]


def resting_on(subjects: Iterable[Subject]) -> list[str]:
    """Say which of these studies and games stand in the way of a deletion, if any does."""
    opened = opened_among(subjects)
    return [f"It is used by {', '.join(opened)}, which would have to be deleted first."] * bool(opened)


def change(subject: Subject, **values: Any) -> None:
    type(subject).objects.filter(pk=subject.pk).update(**values)


def jobs_on(dataset: Dataset) -> list[Job]:
    """Give the jobs that work on the dataset, or with its models. Some name it, and some have its key."""
    return [
        job
        for job in Job.objects.select_related("model").order_by("pk")
        if job.arguments.get("dataset") in (dataset.pk, dataset.name)
        or (job.model and job.model.dataset_id == dataset.pk)
    ]


def experiments_on(dataset: Dataset, sort: str = "", name: str = "") -> list[Experiment]:
    """Give the experiments whose files name the dataset or, if asked, this `system` or `model` of it."""
    found = [each for each in Experiment.objects.defer("text").order_by("pk") if dataset.name in each.uses]
    return [each for each in found if not sort or name in each.uses[dataset.name][sort]]


def jobs_named(kind: str, names: Collection[str]) -> list[Job]:
    """Give the jobs of a kind whose argument `name` is one of these."""
    return [job for job in Job.objects.filter(kind=kind).order_by("pk") if job.arguments.get("name") in names]


def openings_of(names: Collection[str]) -> list[Job]:
    """Give the jobs that open these studies or games, or a further wave of one."""
    return jobs_named(Job.Kind.OPEN_DRAFT, names) + jobs_named(Job.Kind.OPEN_WAVE, names)


def remove_jobs(jobs: Collection[Job]) -> None:
    """Delete ended jobs with their logs and files, since a retry would meet other data under their names."""
    uploads = [place(key) for job in jobs if (key := job.arguments.get("upload"))]
    leftovers.note(paths=[path for path in (*map(export_of, jobs), *uploads) if path.exists()])
    Job.objects.filter(after__in=jobs).update(after=None)
    Job.objects.filter(pk__in=[job.pk for job in jobs]).delete()


def rewrite_origins(old: Mapping[str, str], new: Mapping[str, str]) -> None:
    """Give the `new` values to each origin that has the `old` ones, and to studies' copies of it."""

    def rewritten(origin: dict[str, Any]) -> dict[str, Any]:
        return {**origin, **new} if old.items() <= origin.items() else origin

    for key, origin in System.objects.values_list("pk", "origin"):
        if rewritten(origin) != origin:
            System.objects.filter(pk=key).update(origin=rewritten(origin))
    for key, origins in Study.objects.order_by("pk").values_list("pk", "origins"):
        if (now := {system: rewritten(origin) for system, origin in origins.items()}) != origins:
            Study.objects.filter(pk=key).update(origins=now)
