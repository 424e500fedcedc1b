"""Every change of a job's state.

A runner claims a job with a conditional update, and holds it on a lease that it keeps renewing. If it dies,
the lease runs out and another resumes the job. Each claim raises `attempt`, and every write by a runner is
conditional on that number, so one that was only asleep can store nothing.
"""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from analysis.messages import Remedy, on_page
from evalsite.errors import InputError
from evalsite.jobs.models import Job, LogLine
from evalsite.jobs.transfers import discard_upload
from evalsite.storage.database import writing

MOST_DEATHS = 5
UNENDED = (Job.State.QUEUED, Job.State.RUNNING)


def find_job(number: int) -> Job:
    if (job := Job.objects.filter(pk=number).first()) is None:
        raise InputError(f"There is no job {number}.", Remedy(" `job list` shows them."))
    return job


def claimable() -> QuerySet[Job]:
    unheld = Q(state=Job.State.QUEUED) | _abandoned()
    awaited = Job.after_all.through.objects.filter(from_job=OuterRef("pk"))
    is_free = Q(after=None) | Q(after__state=Job.State.DONE)
    waits_for_others = Exists(awaited.exclude(to_job__state=Job.State.DONE))
    return Job.objects.filter(unheld, is_free, ~waits_for_others).order_by("id")


def waiting(*, needs_torch: bool) -> QuerySet[Job]:
    """Give the jobs for one sort of worker. There are two, so that no import waits for hours of training."""
    return claimable().filter(foreground=False, needs_torch=needs_torch)


def claim(number: int, *, foreground: bool) -> Job | None:
    """Give the job, now held by the caller, or None if it is not to be had."""
    with writing():
        job = claimable().select_for_update(of=["self"]).filter(pk=number).first()
        if job is None or (job.foreground and not foreground):
            return None
        if job.state == Job.State.RUNNING:
            job.deaths += 1
            if job.deaths >= MOST_DEATHS:
                _end(job, Job.State.FAILED, f"Its process died {MOST_DEATHS} times. Is it short of memory?")
                return None
            log(job, "The process that ran this job is gone. Resuming.")
        job.state, job.attempt, job.expires_at = Job.State.RUNNING, job.attempt + 1, _lease_end()
        job.foreground, job.stage, job.total, job.started_at = foreground, "", 0, timezone.now()
        job.save()
    return job


def renew(job: Job) -> bool:
    """Store the job's progress and extend the lease. False if it was cancelled or taken over."""
    with writing():
        return bool(
            _held(job).update(expires_at=_lease_end(), stage=job.stage, done=job.done, total=job.total)
        )


def finish(job: Job, store: Callable[[], str]) -> None:
    """Store the results and end the job in one transaction, so that they are stored exactly once."""
    with writing():
        if held := _held(job).select_for_update().first():
            _end(held, Job.State.DONE, store())


def abandon(job: Job, state: Job.State, outcome: str) -> None:
    with writing():
        if held := _held(job).select_for_update().first():
            _end(held, state, outcome)


def hand_back(job: Job) -> None:
    """Queue the job again as its worker shuts down, so that the next need not wait for the lease."""
    with writing():
        _held(job).update(state=Job.State.QUEUED)


def cancel(number: int) -> Job:
    """End the job. Its runner stops at its next batch. Checkpoints stay, so that a retry resumes."""
    with writing():
        job = Job.objects.select_for_update().get(pk=find_job(number).pk)
        if job.ended:
            raise InputError(f"Job {number} has ended already: it is {job.state}.")
        _end(job, Job.State.CANCELLED, "Cancelled.")
    return job


def requeue(job: Job, **changes: Any) -> Job:
    """Make a failed, cancelled or abandoned job claimable again."""
    with writing():
        stopped = Job.objects.filter(
            Q(state__in=(Job.State.FAILED, Job.State.CANCELLED)) | _abandoned(), pk=job.pk
        )
        cleared = {"deaths": 0, "outcome": "", "page_outcome": "", "ended_at": None}
        if not stopped.update(state=Job.State.QUEUED, **cleared, **changes):
            raise InputError(
                f"Job {job.pk} is {find_job(job.pk).state}. Only a failed or cancelled one is retried."
            )
    return find_job(job.pk)


def log(job: Job, text: str) -> None:
    with writing():
        LogLine.objects.create(job=job, text=text)


def _abandoned() -> Q:
    return Q(state=Job.State.RUNNING, expires_at__lt=timezone.now())


def _held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.RUNNING)


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)


def _end(job: Job, state: Job.State, outcome: str) -> None:
    job.state, job.outcome, job.ended_at = state, str(outcome), timezone.now()
    job.page_outcome = "" if on_page(outcome) == outcome else on_page(outcome)
    job.save()
    transaction.on_commit(partial(discard_upload, job))
