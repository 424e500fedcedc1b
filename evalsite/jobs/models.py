from pathlib import Path

from django.conf import settings as site
from django.db import models
from django.utils import timezone

from analysis.messages import Message, Remedy
from evalsite.corpus.models import Dataset
from generators.settings import Settings


class TrainedModel(models.Model):
    """A neural model, trained or in training."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="trained_models", db_index=False)
    name = models.CharField(max_length=100)
    key = models.CharField(max_length=32, unique=True, help_text="Names its folder of checkpoints.")
    settings = models.JSONField()
    train_split = models.TextField()
    val_split = models.TextField()
    start = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="+")
    summary = models.JSONField(null=True, blank=True, help_text="Set once training has finished.")
    pictured = models.PositiveIntegerField(null=True, blank=True)
    """If it uses pictures: how many training and validation targets had one when it was begun."""
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "jobs_speaker"
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="speaker_once")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_listener(self) -> bool:
        return bool(self.settings.get("arch") == "listener")

    @property
    def needs_pictures(self) -> bool:
        return Settings.model_validate(self.settings).needs_pictures

    @property
    def folder(self) -> Path:
        return site.HOME / "models" / self.key


class Job(models.Model):
    class Kind(models.TextChoices):
        TRAIN = "train"
        GENERATE = "generate"
        SCORE = "score"
        IMPORT_DATASET = "import-dataset"
        IMPORT_OUTPUTS = "import-outputs"
        IMPORT_SCORES = "import-scores"
        IMPORT_JUDGMENTS = "import-judgments"
        REPLICATE = "replicate"
        PREVIEW_UPLOAD = "preview-upload"
        EXPORT_DATASET = "export-dataset"
        FETCH_PICTURES = "fetch-pictures"
        PREPARE_PICTURES = "prepare-pictures"
        OPEN_DRAFT = "open-draft"
        OPEN_WAVE = "open-wave"
        EXPERIMENT_RESULTS = "experiment-results"
        EXPERIMENT_DRAFT = "experiment-draft"

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    kind = models.CharField(max_length=20)
    title = models.TextField()
    model = models.ForeignKey(
        TrainedModel, models.PROTECT, null=True, blank=True, related_name="jobs", db_column="speaker_id"
    )
    needs_torch = models.BooleanField(default=False)
    arguments = models.JSONField(default=dict)
    after = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="+")
    after_all = models.ManyToManyField("self", symmetrical=False, blank=True, related_name="+")
    """What it waits for in place of `after`, if that may be several jobs."""
    foreground = models.BooleanField(default=False, help_text="A command runs it, so workers leave it alone.")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    attempt = models.PositiveIntegerField(default=0, help_text="Only its latest runner may change a job.")
    deaths = models.PositiveIntegerField(default=0, help_text="Runners that vanished since it was asked for.")
    expires_at = models.DateTimeField(null=True, blank=True, help_text="The end of its runner's lease.")
    stage = models.TextField(blank=True)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)
    outcome = models.TextField(blank=True, help_text="What it made, or why it failed.")
    page_outcome = models.TextField(blank=True)
    """The outcome as a page words it, or empty where that is the same."""
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True, blank=True, help_text="When its latest runner took it.")
    ended_at = models.DateTimeField(null=True, blank=True)

    @property
    def ended(self) -> bool:
        return self.state not in (Job.State.QUEUED, Job.State.RUNNING)

    @property
    def abandoned(self) -> bool:
        return self.state == Job.State.RUNNING and bool(self.expires_at and self.expires_at < timezone.now())

    @property
    def stranded(self) -> bool:
        """Tell whether it needs a person before it can go on."""
        return self.state in (Job.State.FAILED, Job.State.CANCELLED) or (self.foreground and self.abandoned)

    @property
    def awaited(self) -> list["Job"]:
        """List the jobs that must still finish before this one can start."""
        if self.state != Job.State.QUEUED:
            return []
        earlier = [self.after] if self.after else self.after_all.all()
        return [job for job in earlier if job.state != Job.State.DONE]

    @property
    def obstacle(self) -> "Job | None":
        """Give the stranded job that this one is waiting for, however far up the chain."""
        return next(filter(None, (job if job.stranded else job.obstacle for job in self.awaited)), None)

    @property
    def status(self) -> str:
        """Say in a line where the job stands. Pages show it through `on_page`."""
        if self.abandoned:
            retry = Remedy(f"Repeat its command, or run `job retry {self.pk}`.", "Retry it.")
            return Message("Its process is gone. ", retry if self.foreground else "A worker will resume it.")
        if self.state == Job.State.RUNNING:
            return (
                f"{self.stage}: {self.done:,} of {self.total:,}" if self.total else self.stage or "Starting"
            )
        if self.state != Job.State.QUEUED:
            return Message(Remedy(self.outcome, self.page_outcome or self.outcome))
        if obstacle := self.obstacle:
            return f"Waits for job {obstacle.pk}, which did not finish."
        if awaited := self.awaited:
            return f"Waits for {len(awaited):,} jobs" if awaited[1:] else f"Waits for job {awaited[0].pk}"
        return "Waits for a worker" if self.needs_torch else "Waits for its turn"


class LogLine(models.Model):
    job = models.ForeignKey(Job, models.CASCADE, related_name="log")
    text = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)
