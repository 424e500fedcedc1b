"""Starting and cancelling an experiment. A request is stored whole, or not at all."""

import re
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from functools import partial

from django.db import transaction

from analysis.messages import Remedy
from evalsite.audit.log import record
from evalsite.corpus.lookup import require
from evalsite.errors import InputError
from evalsite.experiments.files import naming, parse, text_of
from evalsite.experiments.models import Experiment, StepJob
from evalsite.experiments.plan import Plan, plan_of
from evalsite.experiments.progress import Progress
from evalsite.experiments.spec import Spec
from evalsite.experiments.steps.base import Conflict
from evalsite.experiments.steps.results import drop_results
from evalsite.jobs import states
from evalsite.jobs.models import Job
from evalsite.jobs.tasks.generate import forecast_of
from evalsite.plurals import counted
from evalsite.storage.database import writing
from evalsite.storage.locks import Lock

MOST_NAMED = 6


class Conflicting(InputError):
    """Models or systems are stored under the experiment's names that are not what its file asks for."""

    def __init__(self, conflicts: Sequence[Conflict]) -> None:
        self.conflicts = conflicts
        others = [f"So it is with {len(conflicts) - MOST_NAMED:,} more."] * (len(conflicts) > MOST_NAMED)
        super().__init__(
            "\n".join(
                ["What is stored is not what the file asks for.", *map(str, conflicts[:MOST_NAMED]), *others]
            ),
            "\nTo keep them, change the file back, or give the changed entries or the experiment new names. ",
            Remedy(
                "To delete them and make them again, add --replace.", "To make them again, delete them first."
            ),
        )


def find_experiment(name: str) -> Experiment:
    require("experiment", name, Experiment.objects.values_list("name", flat=True))
    return Experiment.objects.get(name=name)


def start(text: str | bytes, only: Iterable[str] = (), device: str = "auto") -> Experiment:
    """Check a file, store it, and queue what is missing. `only` names tables, figures or studies."""
    return request(text, only, device).experiment


def preview(text: str | bytes, only: Iterable[str] = (), device: str = "auto") -> Progress:
    """Make every check of `start` and give the steps as they stand, but store nothing."""
    with writing():
        progress = request(text, only, device)
        transaction.set_rollback(True)
    for step in progress.steps:
        if step.job and not step.stored:
            if step.job.kind == Job.Kind.GENERATE and not step.job.model:
                step.note = forecast_of(step.job)
            step.job = None
    return progress


def request(text: str | bytes, only: Iterable[str] = (), device: str = "auto") -> Progress:
    """Do as `start` does, and give the steps as they were queued."""
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", device):
        raise InputError(
            f"There is no device {device!r}. Choose from: auto, cpu, mps, cuda, cuda:1.", field="device"
        )
    name, asked = parse(text).name, {"text": text_of(text), "only": list(dict.fromkeys(only))}
    plan_of(
        Experiment(name=name, **asked)
    )  # Whatever is slow the first time is done before writers must wait.
    with writing():
        Lock.NAMES.take_alone()
        experiment, _ = Experiment.objects.get_or_create(name=name)
        earlier = _unended(experiment)
        experiment.refresh_from_db()
        is_changed = experiment.text != asked["text"]
        vars(experiment).update(asked)
        plan = plan_of(experiment)
        if conflicts := {each.row: each for step in plan.steps for each in step.conflicts}:
            raise Conflicting(list(conflicts.values()))
        if plan.results and plan.results.has_gaps_to_fill():
            plan.results.stored = False
        _queue(plan, device)
        _store(experiment, plan, earlier)
        if (queued := sum(not step.stored for step in plan.steps)) or is_changed:
            record("", f"Ran the experiment {name!r}, with {counted(queued, 'job')} to do.")
    return Progress(experiment, plan.steps)


def cancel(experiment: Experiment) -> int:
    """Cancel its unfinished jobs, and give how many those were. Running it again resumes them."""
    with writing():
        Lock.NAMES.take_alone()
        jobs = [states.cancel(job.pk) for job in _unended(experiment)]
        if jobs:
            record("", f"Cancelled {counted(len(jobs), 'job')} of the experiment {experiment.name!r}.")
    return len(jobs)


def _unended(experiment: Experiment) -> list[Job]:
    """Lock its unfinished jobs, so that none of them ends between the plan and the queueing."""
    jobs = Job.objects.filter(pk__in=experiment.step_jobs.values("job"), state__in=states.UNENDED)
    return list(jobs.select_for_update().order_by("pk"))


def _queue(plan: Plan, device: str) -> None:
    for step in plan.steps:
        if not step.stored:
            with naming(step.place) if step.place else nullcontext():
                step.job = step.queue(device)


def _store(experiment: Experiment, plan: Plan, earlier: list[Job]) -> None:
    """Store the file and its steps' jobs, and cancel the jobs that no step asks for any more."""
    jobs = {
        step.identity: step.job
        for step in plan.every
        if step.job and (step.job.state == Job.State.DONE or not step.stored)
    }
    for job in earlier:
        if job not in jobs.values() and not states.find_job(job.pk).ended:
            states.cancel(job.pk)
    experiment.step_jobs.all().delete()
    StepJob.objects.bulk_create(
        StepJob(experiment=experiment, step=key, job=job) for key, job in jobs.items()
    )
    experiment.outputs = [each.name for each in plan.results.outputs] if plan.results else []
    experiment.uses = _uses(plan.spec)
    experiment.save()
    # A job that was at work already may be about to keep the right ones.
    if not (plan.results and (plan.results.stored or plan.results.job in earlier)):
        transaction.on_commit(partial(drop_results, experiment))


def _uses(spec: Spec) -> dict[str, dict[str, list[str]]]:
    names = {
        "model": [each.name for key in spec.models for each in spec.stored_models(key)],
        "system": [each.name for key in spec.systems for each in spec.stored_systems(key)],
    }
    return {each.name: names for each in spec.datasets}
