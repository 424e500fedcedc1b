"""Postings, who came through them, what the service says of their work, and the ledger."""

import hashlib
from decimal import Decimal
from functools import cached_property
from typing import Any

from django.db import models
from django.db.models import Q
from django.urls import reverse

from evalsite.crowd.models import Member, Subject
from evalsite.game.models import Game, Player
from evalsite.recruiting.message_field import MessageField
from evalsite.recruiting.offer import Offer
from evalsite.storage.database import writing
from evalsite.studies.models import Study, Worker
from marketplace.addresses import is_loopback
from marketplace.errors import Uncertain
from marketplace.money import from_cents


class Posting(models.Model):
    """One offer of a study or game on one service. Amounts are in cents: SQLite has no exact decimals."""

    class Halt(models.TextChoices):
        BY_HAND = "by-hand"  # somebody paused it on the service's own site
        UNCLEAR = "unclear"  # they did, or else the service did

    study = models.ForeignKey(Study, models.PROTECT, null=True, blank=True, related_name="postings")
    game = models.ForeignKey(Game, models.PROTECT, null=True, blank=True, related_name="postings")
    service = models.CharField(max_length=20)
    endpoint = models.TextField(blank=True)
    site = models.TextField(help_text="Our address, as given to the service.")
    key = models.CharField(max_length=64, unique=True, help_text="The end of the task's address.")
    terms = models.JSONField(help_text="The offer, with every default.")
    budget_cents = models.PositiveBigIntegerField(help_text="The cap on rewards, bonuses and fees together.")
    wanted = models.PositiveIntegerField(null=True, blank=True, help_text="Workers; empty: until it is full.")
    remote = models.JSONField(default=dict, help_text="The service module's own notes, such as ids.")
    stopped = models.BooleanField(default=False)
    paused = models.BooleanField(default=False, help_text="Taken off the list while nobody is needed.")
    halt = models.CharField(max_length=10, choices=Halt, blank=True, help_text="A pause that is not ours.")
    reward_cents = models.PositiveBigIntegerField(null=True, blank=True, help_text="As last synced, if said.")
    allowed = models.PositiveIntegerField(null=True, blank=True, help_text="Minutes, likewise.")
    in_progress = models.PositiveIntegerField(null=True, blank=True, help_text="Places held, as last synced.")
    listed = models.BooleanField(default=False, help_text="Whether workers could take it, as last synced.")
    problem = MessageField(blank=True, help_text="What the last sync could not do.")
    synced_at = models.DateTimeField(null=True, blank=True)
    busy_until = models.DateTimeField(null=True, blank=True, help_text="The end of a sync's lease.")
    turn = models.PositiveBigIntegerField(default=0, help_text="Counts leases; only the latest may act.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(study=None, game__isnull=False) | Q(game=None, study__isnull=False),
                name="posting_of_one_thing",
            ),
            *(
                models.UniqueConstraint(fields=[kind], condition=Q(stopped=False), name=f"{kind}_posted_once")
                for kind in ("study", "game")
            ),
        ]

    @cached_property
    def offer(self) -> Offer:
        return Offer.model_validate(self.terms)

    @property
    def subject(self) -> Subject:
        subject = self.study or self.game
        assert subject
        return subject

    @property
    def budget(self) -> Decimal:
        return from_cents(self.budget_cents)

    @property
    def reward(self) -> Decimal:
        """What the service pays for a submission, which an adjustment there can raise above the offer."""
        return self.offer.reward if self.reward_cents is None else from_cents(self.reward_cents)

    @property
    def minutes_allowed(self) -> int:
        """The service may set its own limit. If that is shorter, work that is finished in ours is paid."""
        return max(self.allowed or 0, self.offer.minutes_allowed)

    @property
    def is_rehearsal(self) -> bool:
        return is_loopback(self.endpoint)

    @property
    def task_url(self) -> str:
        return self.site + reverse("posting-page", args=[self.key])

    def remember(self, **notes: Any) -> None:
        """Add to `remote`, durably."""
        with writing():
            row = Posting.objects.select_for_update().filter(pk=self.pk)
            self.remote = row.values_list("remote", flat=True).get() | notes
            row.update(remote=self.remote)

    def earlier_workers(self) -> list[str]:
        """This service's ids of those who did this study or game, or one named in `keep_out`."""
        names = [self.subject.name, *self.offer.keep_out]
        theirs = Q(posting__study__name__in=names) | Q(posting__game__name__in=names)
        rows = Submission.objects.filter(
            theirs, posting__service=self.service, posting__endpoint=self.endpoint
        )
        return sorted(set(rows.exclude(worker_id="").values_list("worker_id", flat=True)))


class Visit(models.Model):
    """Somebody joined with these ids in their address. That proves nothing until the service agrees."""

    posting = models.ForeignKey(Posting, models.PROTECT, related_name="visits")
    identity = models.CharField(max_length=64, unique=True, help_text="A keyed hash of posting and both ids.")
    person = models.CharField(
        max_length=64, blank=True, db_index=True, help_text="The same of the worker id."
    )
    place = models.CharField(max_length=64, blank=True, db_index=True, help_text="And of the assignment's.")
    participant = models.OneToOneField(Worker, models.PROTECT, null=True, blank=True, related_name="visit")
    player = models.OneToOneField(Player, models.PROTECT, null=True, blank=True, related_name="visit")
    code = models.CharField(max_length=20, help_text="For someone who has no participant's code.")
    turned_away = models.BooleanField(
        default=False, help_text="No slot was left. They are paid all the same."
    )
    confirmed = models.BooleanField(default=False)
    set_aside = models.BooleanField(default=False, help_text="Excluded by us, for what the service said.")
    withdrawn = models.BooleanField(default=False)
    counts = models.BooleanField(default=False, help_text="Once unlinked: whether their answers count.")
    doubt = models.TextField(blank=True, help_text="Once unlinked: why a person should decide on pay.")
    arrived_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True, blank=True)

    @property
    def member(self) -> Member | None:
        return self.participant or self.player


class Submission(models.Model):
    """Work as the service reports it. This, and never an address, says whom to pay."""

    class Status(models.TextChoices):
        WORKING = "working"
        SUBMITTED = "submitted"
        APPROVED = "approved"
        REJECTED = "rejected"
        RETURNED = "returned"
        TIMED_OUT = "timed-out"

    posting = models.ForeignKey(Posting, models.PROTECT, related_name="submissions", db_index=False)
    remote_id = models.CharField(max_length=100, help_text="The assignment's or submission's id.")
    worker_id = models.CharField(max_length=100, blank=True, help_text="Personal data; erased on withdrawal.")
    visit = models.OneToOneField(Visit, models.PROTECT, null=True, blank=True, related_name="submission")
    status = models.CharField(max_length=12, choices=Status)
    fee_cents = models.PositiveIntegerField(help_text="What the service adds to its reward.")
    started_at = models.DateTimeField(null=True, blank=True)
    submitted_at = models.DateTimeField(null=True, blank=True)
    declined = models.BooleanField(default=False, help_text="Returned or timed out, and not to be paid.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["posting", "remote_id"], name="submission_once")]


class Entry(models.Model):
    """A row of the ledger: one thing that the service is to do, written before it is asked."""

    class Kind(models.TextChoices):
        PUBLISH = "publish"
        EXTEND = "extend"
        PAUSE = "pause"
        RESUME = "resume"
        STOP = "stop"
        APPROVE = "approve"
        REJECT = "reject"
        BONUS = "bonus"
        BUDGET = "budget"  # only a record; the service is not told
        DECLINE = "decline"  # likewise

    class State(models.TextChoices):
        PLANNED = "planned"  # certainly not done yet
        UNCERTAIN = "uncertain"  # sent, or about to be, with no answer on record
        DONE = "done"
        FAILED = "failed"  # certainly not done, and no longer tried

    posting = models.ForeignKey(Posting, models.PROTECT, related_name="entries", db_index=False)
    key = models.CharField(max_length=100, help_text="The same for the same intent, so it is written once.")
    kind = models.CharField(max_length=10, choices=Kind)
    submission = models.ForeignKey(Submission, models.PROTECT, null=True, blank=True, related_name="entries")
    places = models.PositiveIntegerField(default=0, help_text="How many it adds.")
    amount_cents = models.PositiveBigIntegerField(
        default=0, help_text="Paid to a worker, or held for places."
    )
    fee_cents = models.PositiveBigIntegerField(default=0)
    reason = models.TextField(blank=True, help_text="What the worker is told.")
    actor = models.TextField(help_text="Who decided it.")
    state = models.CharField(max_length=10, choices=State, default=State.PLANNED)
    attempt = models.PositiveIntegerField(default=0)
    error = MessageField(blank=True)
    detail = models.JSONField(default=dict, help_text="The service module's own notes, for reconciling.")
    created_at = models.DateTimeField(auto_now_add=True)
    first_sent_at = models.DateTimeField(null=True, blank=True)
    sent_at = models.DateTimeField(null=True, blank=True)
    done_at = models.DateTimeField(null=True, blank=True)
    dismissed_attempt = models.PositiveIntegerField(null=True, blank=True, help_text="Its failure was seen.")
    owed = models.BooleanField(default=False, help_text="The researcher has yet to pay it by hand.")
    paid_at = models.DateTimeField(null=True, blank=True, help_text="When it was marked as paid by hand.")
    paid_by = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["posting", "key"], name="entry_once")]

    @property
    def amount(self) -> Decimal:
        return from_cents(self.amount_cents)

    @property
    def fee(self) -> Decimal:
        return from_cents(self.fee_cents)

    @property
    def shown_state(self) -> str:
        """The state that a researcher reads, in which a payment by hand is "owed" and then "paid"."""
        if self.state != self.State.DONE:
            return self.state
        return "owed" if self.owed else "paid" if self.paid_at else self.state

    @property
    def token(self) -> str:
        """32 hex digits, the same at every attempt and unique in any account."""
        return hashlib.sha256(f"{self.posting.key}:{self.key}".encode()).hexdigest()[:32]

    def remember(self, **notes: Any) -> None:
        """Add to `detail`, durably. A process that stalled until another took over gets no further."""
        self.detail |= notes
        with writing():
            if not Entry.objects.filter(pk=self.pk, attempt=self.attempt).update(detail=self.detail):
                raise Uncertain("Another sync has taken this over.")
