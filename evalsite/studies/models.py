"""A study's frozen stimuli, its slots, and what workers did with them."""

from datetime import datetime
from typing import Any, Self

from django.db import models
from django.db.models import Q

from evalsite.corpus.models import Dataset, Picture, Target
from evalsite.crowd.models import Member, Subject


class Study(Subject):
    noun, described_as, member_noun = "study", "study", "worker"
    join_route, report_route = "worker-page", "report"

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="studies")
    design = models.JSONField(help_text="Every key, defaults too, so that an upgrade changes no wording.")
    simulated = models.BooleanField(default=False)
    digest = models.CharField(max_length=64, blank=True, help_text="Of the design and stimuli as opened.")
    origins = models.JSONField(default=dict, help_text="Each system's origin, as it was at opening.")
    erasures = models.PositiveIntegerField(default=0, help_text="Rises when stimuli lose a text.")
    boundaries = models.JSONField(
        default=dict, db_default={}, help_text="With looks: the thresholds, as they were at opening."
    )

    @classmethod
    def listed(cls) -> models.QuerySet[Self]:
        return super().listed().prefetch_related("waves")

    @property
    def members(self) -> "models.QuerySet[Worker]":
        return self.workers.all()

    @property
    def frozen_systems(self) -> list[str]:
        added = sorted(self.waves.all(), key=lambda wave: wave.number) if self.opened_at else []
        return [*self.design["systems"], *(system for wave in added for system in wave.systems)]

    @property
    def frozen_at(self) -> datetime | None:
        return max(self.waves.values_list("opened_at", flat=True), default=self.opened_at)

    @property
    def labelled_origins(self) -> dict[str, Any]:
        return {self.label(system): origin for system, origin in self.origins.items()}


class Look(models.Model):
    """What the study decided once a part of its first wave was complete. Written once, and never changed."""

    class Outcome(models.TextChoices):
        CONTINUE = "continue"
        DIFFERENCE = "difference"
        FUTILITY = "futility"

    study = models.ForeignKey(Study, models.PROTECT, related_name="looks", db_index=False)
    number = models.PositiveIntegerField()
    outcome = models.CharField(max_length=10, choices=Outcome)
    judgments = models.PositiveIntegerField(help_text="Those that it rested on.")
    digest = models.CharField(max_length=64, help_text="Of those judgments, to tell if they have changed.")
    comparisons = models.JSONField(help_text="Each split's pairs on the main measure, by names at opening.")
    decided_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="look_decided_once")]


class Wave(models.Model):
    """Work that was added to an opened study, and frozen then. The study itself is wave 1, with no row."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="waves", db_index=False)
    number = models.PositiveIntegerField()
    targets = models.PositiveIntegerField(help_text="How many new ones it drew from each split.")
    systems = models.JSONField(help_text="The new ones, by the names that its stimuli store.")
    against = models.JSONField(help_text="The earlier ones that it judges, named likewise.")
    dropped = models.JSONField(default=list, help_text="Ids of targets that it and later waves leave out.")
    digest = models.CharField(max_length=64, help_text="Of its stimuli, and of the digest before it.")
    notes = models.JSONField(default=list, help_text="What its draw left out or had to decide.")
    opened_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="wave_numbered_once")]


class StudyTarget(models.Model):
    """A target as it was at opening, with all that is needed to show it and to judge a box.

    A wave that returns to a target has a copy of its own.
    """

    study = models.ForeignKey(Study, models.PROTECT, related_name="targets")
    source = models.ForeignKey(Target, models.PROTECT, related_name="+")
    picture = models.ForeignKey(Picture, models.PROTECT, related_name="+")
    split = models.TextField()
    file = models.TextField(help_text="The copy that workers get.")
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    category = models.TextField()
    box = models.JSONField()
    others = models.JSONField(help_text="The picture's other objects, crowds aside: category and box.")
    masks = models.JSONField(
        default=list, db_default=[], help_text="If the task needs them: its own, then the others'."
    )
    wave = models.PositiveIntegerField(default=1, db_default=1)
    part = models.PositiveIntegerField(default=1, db_default=1, help_text="The first look that reads it.")
    rated = models.BooleanField(default=True, db_default=True, help_text="Whether the questions are asked.")


class Stimulus(models.Model):
    class Role(models.TextChoices):
        JUDGED = "judged"
        PRACTICE = "practice"  # like a check, it has no slots and no systems
        CHECK = "check"

    target = models.ForeignKey(StudyTarget, models.PROTECT, related_name="stimuli")
    texts = models.JSONField()
    systems = models.JSONField(help_text="All that wrote these texts for this target.")
    role = models.CharField(max_length=10, choices=Role, default=Role.JUDGED)
    truth = models.JSONField(default=list, help_text="In practice and checks: is each text the target's own?")
    erased = models.BooleanField(default=False, help_text="A game's player wrote a text, and had it erased.")


class Worker(Member):
    study = models.ForeignKey(Study, models.PROTECT, related_name="workers", db_index=False)
    key = models.CharField(max_length=64, unique=True, help_text="What the worker's token signs.")
    erased = models.BooleanField(default=False, help_text="They withdrew, and had their answers deleted.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="worker_numbered_once")]

    @property
    def subject(self) -> Study:
        return self.study

    def latest_code(self) -> str:
        return self.assignments.latest("number").code

    def set_code(self, code: str) -> None:
        self.assignments.update(code=code)

    def stopped_early(self) -> bool:
        return self.assignments.filter(state=Assignment.State.STOPPED).exists()


class Exclusion(models.Model):
    worker = models.ForeignKey(Worker, models.PROTECT, related_name="exclusions")
    reason = models.TextField()
    by_rule = models.BooleanField(default=False, help_text="Made by the study's rules, not by a person.")
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, blank=True)


class Assignment(models.Model):
    class State(models.TextChoices):
        WORKING = "working"
        LAPSED = "lapsed"  # its unfilled slots have gone back; the worker may still return
        FINISHED = "finished"
        STOPPED = "stopped"  # cut short by a close or an exclusion; the worker has the code all the same
        WITHDRAWN = "withdrawn"  # cut short by the worker, who gets no code

    class Pay(models.TextChoices):
        BY_LINK = "link"
        BY_SERVICE = "service"  # the worker holds a place there, and their answers count only if they finish
        SETTLED = "settled"  # the same, but their answers count although they have not finished

    worker = models.ForeignKey(Worker, models.PROTECT, related_name="assignments", db_index=False)
    number = models.PositiveIntegerField(help_text="Counts this worker's assignments, from 1.")
    state = models.CharField(max_length=10, choices=State, default=State.WORKING)
    size = models.PositiveIntegerField(default=0, help_text="How many trials it has.")
    code = models.CharField(max_length=20, unique=True)
    started_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(help_text="The end of the lease on its unfilled slots.")
    finished_at = models.DateTimeField(null=True, blank=True)
    answered_at = models.DateTimeField(null=True, blank=True, help_text="When its latest answer came.")
    network = models.CharField(max_length=5, blank=True, default="", help_text="Kept only during a lease.")
    pay = models.CharField(max_length=10, choices=Pay, blank=True, default="", help_text="If it is paid for.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["worker", "number"], name="assignment_numbered_once")]
        indexes = [models.Index(fields=["state", "expires_at"], name="leases_by_expiry")]


class Trial(models.Model):
    """One stimulus dealt to one worker. Finished and holding a slot, it is a judgment."""

    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="trials", db_index=False)
    worker = models.ForeignKey(Worker, models.PROTECT, related_name="trials", db_index=False)
    stimulus = models.ForeignKey(Stimulus, models.PROTECT, related_name="trials")
    picture = models.ForeignKey(Picture, models.PROTECT, related_name="+", db_index=False)
    key = models.CharField(max_length=64, unique=True, help_text="All that a browser learns of its identity.")
    position = models.PositiveIntegerField(help_text="Its place in the assignment, from 1.")
    answered = models.PositiveIntegerField(default=0, help_text="How many of its steps have an answer.")
    shown_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["worker", "picture"], name="worker_meets_picture_once"),
            models.UniqueConstraint(fields=["assignment", "position"], name="trial_placed_once"),
        ]
        # Deleting a dataset looks here once for each of its pictures.
        indexes = [models.Index(fields=["picture"], name="trials_by_picture")]


FREE = Q(trial=None, retired=False)
"""The slots that workers are wanted for."""


class Slot(models.Model):
    """A place for one judgment. Ids rise wave by wave, part by part, and then picture by picture."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="slots")
    stimulus = models.ForeignKey(Stimulus, models.PROTECT, related_name="slots", db_index=False)
    number = models.PositiveIntegerField(help_text="One over the design's `judgments` is a repeat.")
    trial = models.OneToOneField(Trial, models.PROTECT, null=True, blank=True)
    retired = models.BooleanField(
        default=False, db_default=False, help_text="Its wave has ended, so nobody is recruited to fill it."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["stimulus", "number"], name="slot_numbered_once")]
        indexes = [models.Index(fields=["study", "trial", "id"], condition=FREE, name="free_slots")]


class Answer(models.Model):
    """Written once, and never changed."""

    trial = models.ForeignKey(Trial, models.PROTECT, related_name="answers", db_index=False)
    kind = models.CharField(max_length=20)
    data = models.JSONField()
    seconds = models.FloatField(null=True, blank=True, help_text="By the browser's clock, if it said.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["trial", "kind"], name="step_answered_once")]


class QuestionnaireReply(models.Model):
    """What a worker gave at the questionnaire, if only a skip. Written once, and deleted if they withdraw."""

    worker = models.OneToOneField(Worker, models.PROTECT, related_name="reply")
    answers = models.JSONField(help_text="By the question's name, without those that were skipped.")
    comment = models.TextField(blank=True)


class Withdrawal(models.Model):
    """The record that a worker or a player withdrew. It names them only by digests of what was erased."""

    member = models.CharField(max_length=64, unique=True, help_text="Finds them in an earlier database.")
    token = models.CharField(max_length=64, db_index=True, help_text="Recognises a repeated request.")
    erase = models.BooleanField()
    visits = models.JSONField(default=list, help_text="What their pay depends on, if a posting sent them.")
    applied_at = models.DateTimeField(auto_now_add=True)
