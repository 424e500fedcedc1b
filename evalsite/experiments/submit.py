"""Starting and cancelling an experiment.

A request is checked whole before anything is stored. Its jobs are then queued in short transactions, so that
workers' answers never wait for long. After a crash among those, the same request queues the rest.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import nullcontext
from functools import partial

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Model
from filelock import FileLock

from analysis.messages import Remedy
from evalsite.audit.log import record
from evalsite.corpus.lookup import require
from evalsite.errors import InputError
from evalsite.experiments.files import naming, parse, text_of
from evalsite.experiments.models import Experiment, StepJob
from evalsite.experiments.plan import Plan, plan_of
from evalsite.experiments.progress import Progress
from evalsite.experiments.spec import Spec
from evalsite.experiments.steps.base import AGAIN, Conflict, Step
from evalsite.experiments.steps.generation import Generation
from evalsite.jobs import states
from evalsite.jobs.models import Job
from evalsite.plurals import counted
from evalsite.storage.database import write_in_turns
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
    with _one_at_a_time():
        experiment, plan = _checked(text, only, device)
        missing = [step for step in plan.steps if not step.stored]
        kept = {step.identity for step in plan.every if not step.stored or _is_done(step.job)}
        links = list(experiment.step_jobs.all()) if experiment.pk else []
        writes = [
            partial(_store, experiment, plan, len(missing)),
            *(partial(_unlink, link) for link in links if link.step not in kept),
            *(partial(_queue, experiment, step, device) for step in missing),
        ]
        try:
            write_in_turns(writes, Lock.NAMES.take_alone)
        except IntegrityError as error:
            raise InputError("Something that it uses was deleted while it was queued. ", AGAIN) from error
    return Progress(experiment, plan.steps)


def preview(
    text: str | bytes, only: Iterable[str] = (), device: str = "auto", gone: Collection[Model] = ()
) -> Progress:
    """Make the checks of `start`, as if the models and systems in `gone` were deleted, but store nothing."""
    experiment, plan = _checked(text, only, device, gone)
    for step in plan.steps:
        if not step.stored:
            step.job = None
            if isinstance(step, Generation):
                step.note = step.forecast()
    return Progress(experiment, plan.steps)


def cancel(experiment: Experiment) -> int:
    """Cancel its unfinished jobs, and give how many those were. Running it again resumes them."""
    with _one_at_a_time():
        numbers = list(experiment.jobs.filter(ended_at=None).order_by("pk").values_list("pk", flat=True))
        said = f"Cancelled {counted(len(numbers), 'job')} of the experiment {experiment.name!r}."
        if numbers:
            write_in_turns([*(partial(_stop, each) for each in numbers), partial(record, "", said)])
    return len(numbers)


def _is_done(job: Job | None) -> bool:
    return job is not None and job.state == Job.State.DONE


def _one_at_a_time() -> FileLock:
    return FileLock(settings.HOME / ".experiments-lock")


def _checked(
    text: str | bytes, only: Iterable[str], device: str, gone: Collection[Model] = ()
) -> tuple[Experiment, Plan]:
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", device):
        known = "auto, cpu, mps, cuda, cuda:1"
        raise InputError(f"There is no device {device!r}. Choose from: {known}.", field="device")
    name = parse(text).name
    experiment = Experiment.objects.filter(name=name).first() or Experiment(name=name)
    experiment.text, experiment.only = text_of(text), list(dict.fromkeys(only))
    plan = plan_of(experiment, gone)
    if plan.results and plan.results.stored and plan.results.has_gaps_to_fill():
        plan.results.stored, plan.results.job = False, None
    _require_no_conflict(plan)
    for step in plan.steps:
        if not step.stored:
            with naming(step.place) if step.place else nullcontext():
                step.check(device)
    return experiment, plan


def _require_no_conflict(plan: Plan) -> None:
    """Refuse conflicts in the run's steps, and in any others that rest on a model which it would change."""
    changing = {step for step in plan.steps if not step.stored}
    for step in plan.every:
        if step.conflicts and changing.intersection(step.needs):
            changing.add(step)
    if conflicts := {each.row: each for step in plan.every if step in changing for each in step.conflicts}:
        raise Conflicting(list(conflicts.values()))


def _store(experiment: Experiment, plan: Plan, missing: int) -> None:
    if not Experiment.objects.filter(pk=experiment.pk).exists():
        experiment.pk = None
    experiment.outputs = [each.name for each in plan.results.outputs] if plan.results else []
    experiment.uses = _uses(plan.spec)
    # Its `drafts` are for its jobs to write.
    experiment.save(update_fields=["text", "only", "outputs", "uses"] if experiment.pk else None)
    if missing:
        record("", f"Ran the experiment {experiment.name!r}, with {counted(missing, 'job')} to do.")
    # A job that is at work already may be about to keep the right ones.
    if not (plan.results and (plan.results.stored or plan.results.state in states.UNENDED)):
        transaction.on_commit(experiment.drop_results)


def _queue(experiment: Experiment, step: Step, device: str) -> None:
    """Queue a step, unless its job has finished since it was planned."""
    earlier = Job.objects.select_for_update().filter(pk=step.job.pk).first() if step.job else None
    if _is_done(earlier) and not step.is_to_change:
        step.job = earlier
        return
    step.job = step.queue(device)
    if step.job != earlier:
        if earlier:
            _stop(earlier.pk)
        StepJob.objects.update_or_create(
            experiment=experiment, step=step.identity, defaults={"job": step.job}
        )


def _unlink(link: StepJob) -> None:
    """Cancel and forget a job that no step asks for any more."""
    _stop(link.job_id)
    link.delete()


def _stop(number: int) -> None:
    if Job.objects.select_for_update().filter(pk=number, state__in=states.UNENDED).first():
        states.cancel(number)


def _uses(spec: Spec) -> dict[str, dict[str, list[str]]]:
    names = {
        "model": [each.name for key in spec.models for each in spec.stored_models(key)],
        "system": [each.name for key in spec.systems for each in spec.stored_systems(key)],
    }
    return {each.name: names for each in spec.datasets}
