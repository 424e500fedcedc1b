"""The step that makes the tables and figures, and where those are kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Count, Max

from evalsite.corpus.expression_scores import state_of_scorers
from evalsite.corpus.lookup import find_dataset
from evalsite.corpus.models import Dataset, Expression
from evalsite.experiments.files import naming
from evalsite.experiments.kept import Kept
from evalsite.experiments.models import Experiment
from evalsite.experiments.outputs import Output
from evalsite.experiments.spec import Spec
from evalsite.experiments.steps.base import Step, digest
from evalsite.experiments.steps.training import Training
from evalsite.jobs.models import Job
from evalsite.jobs.submit import submit
from evalsite.storage.caches import key_of


@dataclass(kw_only=True, eq=False)
class Results(Step):
    kind = "results"

    experiment: Experiment
    spec: Spec
    outputs: list[Output]

    @cached_property
    def kept(self) -> Kept:
        return Kept(self.cache_key())

    def is_kept(self) -> bool:
        """Tell whether there are results that were made from this file and from the data as they are now."""
        return all(each.stored for each in self.needs) and self.kept.files(()) is not None

    def has_gaps_to_fill(self) -> bool:
        """Tell whether the kept results are damaged, or lack a metric that could run now, such as METEOR."""
        from analysis.scores.registry import metric_named

        if (report := self.kept.report()) is None or self.kept.files() is None:
            return True
        outputs = report.summary["outputs"].values()
        failed = {name for each in outputs for name in each["results"].get("failures", ())}
        return any(not metric_named(name).problem() for name in failed)

    def cache_key(self) -> str:
        """Make a key that changes with the file, and with whatever the results rest on."""
        keys = {key for output in self.outputs for key in output.needs().systems}
        names = {each.name for key in keys for each in self.spec.stored_systems(key)}
        models = [each.model for each in self.needs if isinstance(each, Training) and each.model]
        state = [
            [self.identity, [(each.key, each.summary) for each in models]],
            [_state_of(find_dataset(each.name), names) for each in self.spec.datasets],
        ]
        return self.experiment.cache_prefix + key_of(digest(state))

    def check(self, device: str) -> None:
        for output in self.outputs:
            with naming(output.name):
                output.check(self.spec)

    def queue(self, device: str) -> Job:
        return queue_after(self, Job.Kind.EXPERIMENT_RESULTS, self.experiment)


def results_step(experiment: Experiment, spec: Spec, outputs: list[Output], steps: Sequence[Step]) -> Results:
    needs = dict.fromkeys(step for output in outputs for step in needs_of(output, steps))
    return Results(
        identity=digest(["results", spec.model_dump_json(), [each.name for each in outputs]]),
        title=f"Make the tables and figures of {spec.name}",
        place="",
        needs=list(needs),
        experiment=experiment,
        spec=spec,
        outputs=outputs,
    )


def needs_of(output: Output, steps: Sequence[Step]) -> list[Step]:
    keys = {"system": output.needs().systems, "model": output.needs().models}
    return [step for step in steps if step.key in keys.get(step.kind, ())]


def queue_after(step: Step, kind: str, experiment: Experiment) -> Job:
    """Queue a job of the experiment's own, which waits for all that the step needs."""
    asked = {"experiment": experiment.pk, "step": step.identity}
    job = submit(Job(kind=kind, title=step.title, arguments=asked))
    job.after_all.set(step.awaited())
    return job


def _state_of(dataset: Dataset, names: set[str]) -> object:
    systems = list(dataset.systems.filter(name__in=names).order_by("pk").values_list("pk", "name", "origin"))
    texts = Expression.objects.filter(system__in=[key for key, *_ in systems])
    data = [dataset.created_at, dataset.fingerprint, dataset.pictures.exclude(file="").count()]
    return [data, systems, texts.aggregate(Count("pk"), Max("pk")), state_of_scorers(dataset)]
