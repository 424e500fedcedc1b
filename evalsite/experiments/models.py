from django.db import models

from evalsite.jobs.models import Job
from evalsite.storage.caches import EXPERIMENTS


class Experiment(models.Model):
    """The latest file of this name. Whether a step is done is never stored, but read from what it makes."""

    name = models.CharField(max_length=100, unique=True)
    text = models.TextField()
    only = models.JSONField(default=list, help_text="The names that its latest run was limited to.")
    outputs = models.JSONField(default=list, help_text="The tables and figures that its results hold.")
    uses = models.JSONField(default=dict, help_text="The names of its systems and models, by dataset.")
    drafts = models.JSONField(default=dict, help_text="What was drafted, by the name in the file.")
    jobs = models.ManyToManyField(Job, through="StepJob", related_name="experiments")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    @property
    def cache_prefix(self) -> str:
        return f"{self.pk}x"

    def drop_results(self) -> None:
        EXPERIMENTS.drop(self.cache_prefix)


class StepJob(models.Model):
    """The job that was last queued for one step."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="step_jobs", db_index=False)
    step = models.CharField(max_length=64, help_text="A digest of what the step asks for.")
    job = models.ForeignKey(Job, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["experiment", "step"], name="step_once")]
