"""Starting and cancelling an experiment. A request is stored whole, or not at all."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext

from django.db import transaction

from analysis.messages import Remedy
from evalsite.audit.log import record
from evalsite.corpus.lookup import require
from evalsite.errors import InputError
from evalsite.experiments.files import naming, parse, text_of
from evalsite.experiments.models import Experiment, StepJob
from evalsite.experiments.plan import Plan, plan_of, with_needs
from evalsite.experiments.progress import Progress
from evalsite.experiments.spec import Spec
from evalsite.experiments.steps.base import Conflict, Step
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


def request(text: str | bytes, only: Iterable[str] = (), device: str = "auto") -> Progress:
    """Do as `start` does, and give the steps as they were queued."""
    with _planned(text, only, device) as (experiment, plan):
        earlier = _unended(experiment)
        _queue(plan.steps, device)
        _store(experiment, plan, earlier)
        if queued := sum(not step.stored for step in plan.steps):
            record("", f"Ran the experiment {experiment.name!r}, with {counted(queued, 'job')} to do.")
    return Progress(experiment, plan.steps)


def preview(text: str | bytes, only: Iterable[str] = (), device: str = "auto") -> Progress:
    """Make the checks of `start` and give the steps as they stand, but store nothing."""
    with _planned(text, only, device) as (experiment, plan):
        # Seeds are alike, so one of each is tried. Writers wait meanwhile.
        seeds = {(step.place, step.dataset): step.seed for step in plan.steps if not step.stored}
        tried = with_needs(step for step in plan.steps if _is_among(step, seeds))
        _queue([step for step in plan.steps if step in tried or step.seed is None], device)
        transaction.set_rollback(True)
    for step in plan.steps:
        if step.job and not step.stored:
            if step.job.kind == Job.Kind.GENERATE and not step.job.model:
                step.note = forecast_of(step.job)
            step.job = None
    return Progress(experiment, plan.steps)


def _is_among(step: Step, seeds: Mapping[tuple[str, str], int | None]) -> bool:
    """Choose a seed's steps, and all that need no model: those may each have a cost to forecast."""
    is_trained = step.kind == "model" or bool(step.needs)
    return step.seed is not None and (not is_trained or seeds.get((step.place, step.dataset)) == step.seed)


@contextmanager
def _planned(text: str | bytes, only: Iterable[str], device: str) -> Iterator[tuple[Experiment, Plan]]:
    """Plan a request, in a transaction in which no other is made and none of the experiment's jobs ends."""
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", device):
        known = "auto, cpu, mps, cuda, cuda:1"
        raise InputError(f"There is no device {device!r}. Choose from: {known}.", field="device")
    asked = Experiment(name=parse(text).name, text=text_of(text), only=list(dict.fromkeys(only)))
    plan_of(asked)  # Whatever is slow the first time is done before writers must wait.
    with writing():
        Lock.NAMES.take_alone()
        experiment, _ = Experiment.objects.get_or_create(name=asked.name)
        _unended(experiment)
        experiment.refresh_from_db()
        experiment.text, experiment.only = asked.text, asked.only
        plan = plan_of(experiment)
        if plan.results and plan.results.has_gaps_to_fill():
            plan.results.stored = False
        _require_no_conflict(plan)
        yield experiment, plan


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


def _require_no_conflict(plan: Plan) -> None:
    """Refuse conflicts in the run's steps, and in any others that rest on a model which it would change."""
    changing = {step for step in plan.steps if not step.stored}
    for step in plan.every:
        if step.conflicts and changing.intersection(step.needs):
            changing.add(step)
    if conflicts := {each.row: each for step in plan.every if step in changing for each in step.conflicts}:
        raise Conflicting(list(conflicts.values()))


def _queue(steps: Iterable[Step], device: str) -> None:
    for step in steps:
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
        transaction.on_commit(experiment.drop_results)


def _uses(spec: Spec) -> dict[str, dict[str, list[str]]]:
    names = {
        "model": [each.name for key in spec.models for each in spec.stored_models(key)],
        "system": [each.name for key in spec.systems for each in spec.stored_systems(key)],
    }
    return {each.name: names for each in spec.datasets}
