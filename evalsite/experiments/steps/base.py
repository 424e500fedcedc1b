"""What every step can say and do."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from django.db.models import Model

from analysis.messages import Remedy
from evalsite.corpus.models import Dataset, System
from evalsite.jobs.models import Job, TrainedModel
from evalsite.plurals import counted

AGAIN = Remedy("Run the experiment again.", "Resume the experiment.")


def digest(asked: object) -> str:
    return hashlib.sha256(json.dumps(asked, sort_keys=True, default=str).encode()).hexdigest()


class Conflict(NamedTuple):
    """Something that is stored under one of the experiment's names, but is not what the file asks for."""

    row: TrainedModel | System
    reason: str

    def __str__(self) -> str:
        noun = "model" if isinstance(self.row, TrainedModel) else "system"
        return f"The {noun} {self.row.name!r} of {self.row.dataset} {self.reason}."


class Ground(NamedTuple):
    """What all the steps of one plan are compared with, beside their own rows."""

    gone: Collection[Model]
    """The models and systems that are about to be deleted, once the experiment has been cancelled."""
    count_pictured: Callable[[Dataset, str], int]

    def on_added_pictures(self, before: int | None, splits: Iterable[tuple[Dataset, str]]) -> str:
        """Say how many targets have gained a picture, if any. A dataset never loses or changes one."""
        added = 0 if before is None else sum(self.count_pictured(*each) for each in splits) - before
        return f"before the pictures of {counted(added, 'target')} were added" * (added > 0)


class Work(NamedTuple):
    """How much of a step has been timed, and how much is left, in units that like steps share."""

    likeness: object
    timed: float
    seconds: float
    left: float


@dataclass(kw_only=True, eq=False)
class Step:
    kind: ClassVar[str]

    identity: str
    """A digest of what it asks for. A job that was queued under another is no longer the experiment's."""
    title: str
    place: str
    """Where the file asks for it, as errors say."""
    key: str = ""
    """Its model's or system's key in the file, or its study's name."""
    dataset: str = ""
    seed: int | None = None
    stored: bool = False
    """Whether all that it makes was there when it was planned."""
    needs: list["Step"] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    job: Job | None = None
    note: str = ""
    is_to_change: bool = False
    """Whether the job that it has was asked for something else, and so cannot finish it."""

    @property
    def state(self) -> str:
        """Give its job's state, or without a job `done`, `missing` or `conflict`."""
        if self.stored:
            return "done"
        return "conflict" if self.conflicts else str(self.job.state) if self.job else "missing"

    @property
    def status(self) -> str:
        """Say in a line where it stands. Pages show it through `on_page`."""
        if self.conflicts:
            return str(self.conflicts[0])
        if self.job and not (self.stored and self.note) and self.job.state == self.state:
            return self.job.status
        return self.note or ("It is stored." if self.stored else "Not queued.")

    def check(self, device: str) -> None:
        """Raise InputError if what is missing could not be made. This writes nothing, and may be slow."""
        raise NotImplementedError

    def queue(self, device: str) -> Job:
        """Quickly queue what was checked, or give the job that is at it. Its needs have been queued."""
        raise NotImplementedError

    def work(self) -> Work | None:
        """Measure it, unless it is of a kind whose time is not estimated."""
        return None

    def awaited(self) -> list[Job]:
        return [each.job for each in self.needs if each.job and not each.stored]


def differences(stored: dict[str, object], asked: dict[str, object]) -> str:
    """Name the values that differ, as in "width = 64, not 128", or give nothing."""
    differing = [key for key, value in asked.items() if stored.get(key) != value]
    return "; ".join(f"{key} = {stored.get(key)}, not {asked[key]}" for key in differing[:4])
