"""Where an experiment stands, and how long it may still take."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from analysis.messages import UserError, message_of
from evalsite.crowd.models import Subject
from evalsite.experiments.models import Experiment
from evalsite.experiments.plan import jobs_by_number, plan_of
from evalsite.experiments.steps.base import Step
from evalsite.experiments.steps.drafts import Drafting
from evalsite.jobs.models import Job

STATES = ("done", "running", "queued", "failed", "cancelled", "conflict", "missing")


@dataclass(frozen=True)
class Progress:
    experiment: Experiment
    steps: list[Step]
    problem: str = ""
    """Why there are no steps: the file no longer fits what is stored, as after its dataset was renamed."""

    @cached_property
    def counts(self) -> dict[str, int]:
        counts = Counter(step.state for step in self.steps)
        return {state: counts[state] for state in STATES}

    @property
    def state(self) -> str:
        """Give `done`, `running`, `queued`, `failed`, `cancelled` or `unfinished`."""
        if not self.problem and self.counts["done"] == len(self.steps):
            return "done"
        if self.counts["running"]:
            return "running"
        if any(step.state == "queued" and step.job and not step.job.obstacle for step in self.steps):
            return "queued"
        return next((state for state in ("failed", "cancelled") if self.counts[state]), "unfinished")

    @property
    def jobs(self) -> list[Job]:
        """The jobs of the steps that were not stored."""
        return [step.job for step in self.steps if step.job and not step.stored]

    @property
    def drafts(self) -> list[Subject]:
        """The studies and games of its `[[studies]]` that exist, opened or not."""
        return [step.subject for step in self.steps if isinstance(step, Drafting) and step.subject]

    @cached_property
    def _estimates(self) -> list[float | None]:
        """Give the seconds that each unfinished step needs, at the rate of those like it."""
        works = [(step, work) for step in self.steps if (work := step.work())]
        timed, seconds = (dict.fromkeys((work.likeness for _, work in works), 0.0) for _ in range(2))
        for _, work in works:
            timed[work.likeness] += work.timed
            seconds[work.likeness] += work.seconds
        return [
            work.left * seconds[work.likeness] / timed[work.likeness] if timed[work.likeness] else None
            for step, work in works
            if step.state in ("running", "queued") and step.job and not step.job.obstacle
        ]

    @property
    def seconds_at_least(self) -> float | None:
        """The time for the steps whose like has been timed, shared among such steps as run now."""
        known = [each for each in self._estimates if each is not None]
        at_work = sum(step.state == "running" and step.work() is not None for step in self.steps)
        return max(*known, sum(known) / max(1, at_work)) if known else None

    @property
    def seconds_left(self) -> float | None:
        """The time until all is trained and generated, or None until the like of each step is timed."""
        return None if None in self._estimates else self.seconds_at_least

    @property
    def time_left(self) -> str:
        """Say how long training and generating will take, or nothing."""
        if (seconds := self.seconds_at_least) is None or (seconds < 60 and self.seconds_left is None):
            return ""
        if seconds < 60:
            return "under a minute left"
        hours, minutes = divmod(round(seconds / 60), 60)
        length = f"{hours:,} h {minutes} min" if hours else f"{minutes} min"
        return f"{'at least' if self.seconds_left is None else 'about'} {length} left"

    def refreshed(self) -> "Progress":
        """Read the steps' jobs again, which is much quicker than planning again."""
        jobs = jobs_by_number(job.pk for job in self.jobs)
        for step in self.steps:
            if step.job and not step.stored:
                step.job = jobs.get(step.job.pk)
        return Progress(self.experiment, self.steps, self.problem)

    def facts(self) -> dict[str, Any]:
        """Give it as `--format json` prints it."""
        names = ("kind", "key", "dataset", "seed", "title", "state", "status")
        steps = [
            {name: getattr(step, name) for name in names} | {"job": step.job and step.job.pk}
            for step in self.steps
        ]
        return {
            **{"name": self.experiment.name, "state": self.state, "only": self.experiment.only},
            **{"problem": self.problem or None, "counts": self.counts},
            **{"seconds_left": self.seconds_left, "seconds_at_least": self.seconds_at_least},
            **{"drafts": [each.name for each in self.drafts], "steps": steps},
        }


def progress_of(experiment: Experiment) -> Progress:
    """Compare the experiment's file with what is stored now, as far as its latest run asked."""
    try:
        return Progress(experiment, plan_of(experiment).steps)
    except UserError as error:
        return Progress(experiment, [], message_of(error))
