"""Working out, from what is stored, which steps of an experiment are done. Nothing here writes."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from django.db.models import Model, Prefetch, prefetch_related_objects

from evalsite.corpus.lookup import find_dataset, require_split
from evalsite.experiments.files import naming, parse, require_key
from evalsite.experiments.models import Experiment
from evalsite.experiments.spec import Spec
from evalsite.experiments.steps.base import Ground, Step
from evalsite.experiments.steps.drafts import drafting_step
from evalsite.experiments.steps.generation import generation_steps
from evalsite.experiments.steps.results import Results, needs_of, results_step
from evalsite.experiments.steps.training import training_steps
from evalsite.jobs.examples import count_pictured
from evalsite.jobs.models import Job


class Plan(NamedTuple):
    spec: Spec
    every: list[Step]
    """The whole file's steps, each after those that it needs."""
    steps: list[Step]
    """Those that the run is limited to."""
    results: Results | None


def plan_of(experiment: Experiment, gone: Collection[Model] = ()) -> Plan:
    """Compare the file with what is stored, but for the models and systems in `gone`."""
    spec, only = parse(experiment.text), experiment.only
    for name in only:
        require_key("table, figure or study", name, spec.part_names)
    # The jobs are read first. One that ends meanwhile then belongs to a step that is seen to be stored.
    numbers = dict(experiment.step_jobs.values_list("step", "job")) if experiment.pk else {}
    found = jobs_by_number(numbers.values())
    jobs = {step: found.get(number) for step, number in numbers.items()}
    making = sorted(_making(spec, Ground(set(gone), cache(count_pictured))), key=lambda step: step.seed or 0)
    drafts = [drafting_step(experiment, spec, entry, making) for entry in spec.studies]
    # A limited run keeps the tables and figures of earlier ones, as far as those need no further work.
    outputs = [
        each
        for each in spec.outputs
        if each.name in (only or spec.part_names)
        or (each.name in experiment.outputs and all(step.stored for step in needs_of(each, making)))
    ]
    results = results_step(experiment, spec, outputs, making) if outputs else None
    last: list[Step] = [results] if results else []
    if results and not ((job := jobs.get(results.identity)) and not job.ended):
        results.stored = results.is_kept()
    every = [*making, *drafts, *last]
    for step in every:
        job = jobs.get(step.identity)
        # What a finished job made may have been deleted since.
        step.job = None if job and job.state == Job.State.DONE and not step.stored else job
    wanted = with_needs([*(each for each in drafts if each.key in only), *last]) if only else every
    return Plan(spec, every, [step for step in every if step in wanted] if only else every, results)


def jobs_by_number(numbers: Iterable[int]) -> dict[int, Job]:
    """Load jobs with those that they wait for, so that their status needs no further query."""
    jobs = {job.pk: job for job in Job.objects.filter(pk__in=list(numbers))}
    for job in jobs.values():
        if job.after_id in jobs:
            job.after = jobs[job.after_id]
    free = [job for job in jobs.values() if job.state == Job.State.QUEUED and not job.after_id]
    prefetch_related_objects(free, Prefetch("after_all", Job.objects.select_related("after__after")))
    return jobs


def _making(spec: Spec, ground: Ground) -> Iterator[Step]:
    for keys in spec.datasets:
        with naming("datasets"):
            dataset = find_dataset(keys.name)
            for split in [*keys.splits, *([keys.train_split, keys.val_split] if spec.models else [])]:
                require_split(dataset, split)
        trainings = training_steps(spec, keys, dataset, ground)
        yield from trainings.values()
        yield from generation_steps(spec, keys, dataset, trainings, ground)


def with_needs(steps: Iterable[Step]) -> Collection[Step]:
    return {found for step in steps for found in (step, *with_needs(step.needs))}
