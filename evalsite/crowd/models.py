"""The abstract models behind studies, games and imports. Each of those has tables of its own."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, ClassVar, Self

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext, gettext_noop

from evalsite.corpus.models import Dataset
from evalsite.crowd.errors import Refusal
from evalsite.errors import InputError
from evalsite.server.site import site_url


def requoted(notes: Iterable[str], names: Mapping[str, str]) -> list[str]:
    """Give the systems that the notes quote their other names."""
    quoted = {repr(old): repr(new) for old, new in names.items()}
    pattern = re.compile("|".join(map(re.escape, quoted)))
    return [pattern.sub(lambda found: quoted[found[0]], note) if quoted else note for note in notes]


class Reported(models.Model):
    """Anything that has a report: a study, a game or an import. They share one set of names."""

    noun: ClassVar[str]
    """What users call this kind, and its key in each registry."""
    described_as: ClassVar[str]
    report_route: ClassVar[str]
    objects: ClassVar[models.Manager[Self]]
    design: Any
    digest: "models.CharField[str, str]"

    name = models.CharField(max_length=100, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    archived = models.BooleanField(default=False, db_default=False, help_text="Kept whole, but off the list.")

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    @classmethod
    def with_reports(cls) -> models.QuerySet[Self]:
        raise NotImplementedError

    @classmethod
    def listed(cls) -> models.QuerySet[Self]:
        """Give all of them, with just what a list needs."""
        return cls.with_reports()

    @property
    def listing(self) -> dict[str, Any]:
        """What the `list` command says of it, beside its name."""
        return {"state": "imported", "dataset": None}

    @property
    def report_address(self) -> str:
        return reverse(self.report_route, args=[self.name])


class Subject(Reported):
    """Something that people take part in: a study or a game."""

    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        STOPPED = "stopped"  # a look has ended it; those at work, or already invited, finish
        CLOSED = "closed"

    member_noun: ClassVar[str]
    join_route: ClassVar[str]
    when_paused = gettext_noop("This study is paused. Please try again later.")
    when_ended = gettext_noop("This study has ended. Thank you for your interest.")
    dataset: "models.ForeignKey[Any, Dataset]"
    postings: Any
    targets: Any
    simulated: Any = False

    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    key = models.CharField(max_length=64, unique=True, help_text="The end of the join link.")
    notes = models.JSONField(default=list, help_text="What the draw left out or had to decide.")
    opened_at = models.DateTimeField(null=True, blank=True)
    reviewed = models.JSONField(
        default=dict, db_default={}, blank=True, help_text="Digests of what a draft's review has shown."
    )
    labels = models.JSONField(
        default=dict, db_default={}, help_text="Renamed systems' names now, by their names at opening."
    )

    class Meta:
        abstract = True

    def save(self, *arguments: Any, **options: Any) -> None:
        """Store it. One that people can take part in comes out of the archive."""
        self.archived = self.archived and self.state != self.State.OPEN
        super().save(*arguments, **options)

    def label(self, system: str) -> str:
        """Give the name that a system has now, given the one in the frozen design and rows."""
        return str(self.labels.get(system, system))

    @property
    def frozen_systems(self) -> list[str]:
        """All its systems, by the names in the frozen design and rows."""
        return list(self.design.get("systems", []))

    @property
    def systems(self) -> list[str]:
        """The names that all its systems have now."""
        return list(map(self.label, self.frozen_systems))

    @property
    def frozen_at(self) -> datetime | None:
        """When it last froze any texts."""
        return self.opened_at

    @property
    def labelled_design(self) -> dict[str, Any]:
        """The design for people to read, with the names that it, its dataset and its systems have now."""
        systems = list(map(self.label, self.design.get("systems", [])))
        return {**self.design, "name": self.name, "dataset": self.dataset.name, "systems": systems}

    @property
    def labelled_origins(self) -> dict[str, Any]:
        """How each of its systems was made, if it has any."""
        return {}

    @property
    def labelled_notes(self) -> list[str]:
        """The notes on the draw, which quote systems, with the names that those have now."""
        return requoted(self.notes, self.labels)

    @property
    def renames(self) -> dict[str, dict[str, str]]:
        """What an export needs to give the same signature as before its systems were renamed, if any were."""
        return {"opened_as": {new: old for old, new in sorted(self.labels.items())}} if self.labels else {}

    @classmethod
    def with_reports(cls) -> models.QuerySet[Self]:
        return cls.objects.exclude(state=cls.State.DRAFT)

    @classmethod
    def listed(cls) -> models.QuerySet[Self]:
        return cls.objects.select_related("dataset")

    @property
    def listing(self) -> dict[str, Any]:
        return {"state": self.state, "dataset": self.dataset.name}

    @property
    def members(self) -> models.QuerySet[Any]:
        raise NotImplementedError

    @property
    def join_link(self) -> str:
        return site_url() + reverse(self.join_route, args=[self.key])

    def require_opened(self) -> None:
        if self.state == self.State.DRAFT:
            raise InputError(f"The {self.noun} {self.name!r} has not been opened yet.")

    def require_entry(self, *, was_invited: bool = False) -> None:
        """Turn away whoever asks for work unless it is open, or they were invited and it is not closed."""
        if self.state == self.State.PAUSED and not was_invited:
            raise Refusal(self.state, gettext(self.when_paused))
        if self.state == self.State.CLOSED or (self.state == self.State.STOPPED and not was_invited):
            raise Refusal(self.State.CLOSED, gettext(self.when_ended))

    def next_number(self) -> int:
        """Give a newcomer's number. The caller holds the lock."""
        return int(self.members.aggregate(last=models.Max("number", default=0))["last"]) + 1


class Member(models.Model):
    """Somebody who takes part: a study's worker or a game's player."""

    objects: ClassVar[models.Manager[Self]]
    key: "models.CharField[str, str]"
    erased: "models.BooleanField[bool, bool]"
    exclusions: Any
    visit: Any

    number = models.PositiveIntegerField()
    consented_at = models.DateTimeField(auto_now_add=True)
    excluded = models.BooleanField(default=False, help_text="Whether an exclusion is in force.")
    unconfirmed = models.BooleanField(default=False, help_text="A crowd service has yet to vouch for them.")
    withdrew = models.BooleanField(default=False, help_text="They took their consent back.")

    class Meta:
        abstract = True

    @property
    def subject(self) -> Subject:
        raise NotImplementedError

    def latest_code(self) -> str:
        raise NotImplementedError

    def set_code(self, code: str) -> None:
        """Replace their completion code."""
        raise NotImplementedError

    def stopped_early(self) -> bool:
        """Say whether they got their code, if they have one, before the work was done."""
        raise NotImplementedError
