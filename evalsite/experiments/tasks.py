"""The jobs of an experiment's own: making its tables and figures, and drafting its studies."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from analysis.experiments.folder import write_experiment
from evalsite.errors import InputError
from evalsite.experiments.kept import packed
from evalsite.experiments.models import Experiment
from evalsite.experiments.plan import plan_of
from evalsite.experiments.results import make_report
from evalsite.experiments.steps.base import AGAIN, Step
from evalsite.experiments.steps.drafts import Drafting
from evalsite.experiments.steps.results import Results
from evalsite.jobs.models import Job
from evalsite.plurals import counted
from evalsite.reports.erasures import clear_outdated_caches
from evalsite.storage.caches import EXPERIMENTS
from generators.observer import Observer

S = TypeVar("S", bound=Step)


def make_results(job: Job, observer: Observer) -> Callable[[], str]:
    clear_outdated_caches()
    with EXPERIMENTS.filling() as keep:
        step = _step_of(job, Results)
        key, is_whole = step.cache_key(), step.outputs == step.spec.outputs
        report = make_report(step.spec, observer, () if is_whole else [each.name for each in step.outputs])
        observer.progress("Writing the tables and figures", 0, 0)
        with tempfile.TemporaryDirectory() as name:
            write_experiment(report, folder := Path(name))
            paths = sorted(filter(Path.is_file, folder.rglob("*")))
            files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
        if _step_of(job, Results).cache_key() != key:
            raise InputError("Its data changed while the results were being made. ", AGAIN)
        step.experiment.drop_results()
        keep(key, packed(report, files))
    if not EXPERIMENTS.renew(key):
        raise InputError(f"The results could not be kept in {EXPERIMENTS.folder}. Is the disk full? ", AGAIN)
    return lambda: (
        f"Made {counted(len(report.shown_tables), 'table')} and {counted(len(report.charts), 'figure')}."
    )


def make_draft(job: Job, observer: Observer) -> Callable[[], str]:
    observer.progress("Drawing the targets", 0, 0)
    step = _step_of(job, Drafting)
    return (lambda: step.note or "It was drafted already.") if step.stored else step.draw()


def _step_of(job: Job, kind: type[S]) -> S:
    """Find the job's step, and see that all it needs is still what the file asks for."""
    experiment = Experiment.objects.filter(pk=job.arguments["experiment"]).first()
    for step in plan_of(experiment).every if experiment else []:
        if isinstance(step, kind) and step.identity == job.arguments["step"]:
            if lacking := next((each for each in step.needs if not each.stored), None):
                raise InputError(f"A step that it needs is no longer done: {lacking.title}. ", AGAIN)
            return step
    raise InputError("The experiment or its data have changed since this job was queued. ", AGAIN)
