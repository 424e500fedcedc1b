"""The interface of a recruiter, which only talks to its service. The ledger decides and records."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from datetime import datetime
from decimal import Decimal
from typing import ClassVar, NamedTuple

from django import forms

from evalsite.recruiting.models import Entry, Posting, Submission
from marketplace.standin import StandIn

OWN_PAUSE = "own_pause"
"""A posting's note: whether the pause that it is in, or is about to be in, is ours to lift."""
HALTED = "It was paused or stopped on the service's own site, and that holds."
STAND_IN = "stand-in"


class Quote(NamedTuple):
    fee_each: Decimal
    balance: Decimal | None


class Work(NamedTuple):
    id: str
    worker: str
    status: Submission.Status
    fee: Decimal
    started_at: datetime | None
    submitted_at: datetime | None


class Terms(NamedTuple):
    """What a service says of a published posting, which need not be what was asked for."""

    reward: Decimal
    fee_each: Decimal
    minutes_allowed: int | None


class Snapshot(NamedTuple):
    work: list[Work]
    in_progress: int
    """Places that are held by somebody who has not submitted."""
    listed: bool
    terms: Terms | None = None
    halt: str = ""
    """A `Posting.Halt`, if it is paused and we may not lift that."""
    paused: bool = False
    """Whether it is paused and we may."""
    stopped_by_hand: bool = False


class Books(NamedTuple):
    """A service's own record of a posting."""

    places: int
    bonuses_of: Callable[[Submission], list[Decimal]]


class Arrival(NamedTuple):
    """The ids that a worker's address claims."""

    worker: str
    assignment: str
    submit_to: str = ""


class Handover(NamedTuple):
    """How a browser tells the service that the work is done: as a form, sent by `method`."""

    method: str
    url: str
    fields: dict[str, str]
    label: str


class Service(ABC):
    """One posting's dealings with a crowd service.

    Calls raise `marketplace.errors`: `Refused` or `Busy` only if the thing has certainly not been done.
    No write is sent twice within a call, unless the service throttled it.
    """

    title: ClassVar[str]
    endpoints: ClassVar[Mapping[str, str]] = {}
    """By short name, such as `live`."""
    domain: ClassVar[str] = ""
    """That of its workers' site, to whose hosts the task's page may hand work in."""
    routes: ClassVar[Mapping[str, tuple[int, str]]]
    """The rank and label of each of the console's choices: an endpoint's short name, or `STAND_IN`."""
    settings: ClassVar[Mapping[str, tuple[str, forms.Field]]] = {}
    """The fields of `Offer` that only it reads, each with its help in `recruit` and its form field."""
    currencies: ClassVar[tuple[str, ...]] = ()
    """Those that its stand-in can pay in."""
    frames_the_page: ClassVar[bool] = False
    has_accounts: ClassVar[bool] = True
    """Whether workers take a place there before they come to us."""
    keeps_rejected_places: ClassVar[bool] = False
    """Whether a rejected submission goes on using its place."""

    def __init__(self, posting: Posting) -> None:
        """Makes no call, and needs no credentials. Before publishing, the posting is not saved yet."""
        self.posting, self.offer = posting, posting.offer

    @classmethod
    def stand_in(cls, port: int, currency: str) -> StandIn:
        """Make the local server that plays the service. Only one with the route `STAND_IN` is asked."""
        raise NotImplementedError

    @property
    def is_sandbox(self) -> bool:
        return self.posting.endpoint in ("sandbox", self.endpoints.get("sandbox"))

    @property
    def owns_pause(self) -> bool:
        return bool(self.posting.remote.get(OWN_PAUSE, self.posting.paused))

    def note(self, **notes: object) -> None:
        """Remember these, unless the posting's notes have them already."""
        if any(self.posting.remote.get(key) != value for key, value in notes.items()):
            self.posting.remember(**notes)

    @property
    def frame_ancestors(self) -> list[str]:
        """The origins that may frame the task's page, if the service frames it."""
        return []

    @abstractmethod
    def check(self) -> list[str]:
        """Raises `InputError` if the offer or the credentials will not do here. Returns warnings."""

    @abstractmethod
    def quote(self, places: int) -> Quote:
        """Price the publishing of that many places, or their adding."""

    @abstractmethod
    def bonus_fee(self, amount: Decimal) -> Decimal:
        """The most that the service will add. `bonus` lowers `entry.fee_cents` if it turns out less."""

    @abstractmethod
    def sync(self) -> Snapshot:
        """Read the posting's state and all its work, through all pages."""

    @abstractmethod
    def books(self) -> Books:
        """Read what the service holds after a restore, and note any ids that the backup lacks."""

    def terms(self) -> Terms | None:
        """Read only the terms that `sync` gives, from a service on which they can change."""
        return None

    def departed(self) -> dict[Arrival, Submission.Status]:
        """Who has lately given up a place or run out of time, as far as the service can say in a moment."""
        return {}

    @abstractmethod
    def publish(self, entry: Entry) -> None: ...

    @abstractmethod
    def extend(self, entry: Entry) -> None:
        """Add `entry.places`, and see that it is listed. Like `resume`, it undoes no person's stop."""

    @abstractmethod
    def pause(self, entry: Entry) -> None:
        """Let nobody new accept. Like `resume` and `stop`, it succeeds if that is so already."""

    @abstractmethod
    def resume(self, entry: Entry) -> None: ...

    @abstractmethod
    def stop(self, entry: Entry) -> None: ...

    @abstractmethod
    def approve(self, entry: Entry) -> None: ...

    @abstractmethod
    def reject(self, entry: Entry) -> None: ...

    @abstractmethod
    def bonus(self, entry: Entry) -> None:
        """A submission has one entry under way at a time. Its `worker_id` is empty after a withdrawal."""

    @abstractmethod
    def happened(self, entry: Entry) -> bool:
        """Whether the service shows that an earlier attempt took full effect. If so, note any ids it made."""

    @abstractmethod
    def may_repeat(self, entry: Entry, now: datetime) -> bool:
        """Whether an uncertain entry that has not shown up can be sent again with no risk of a double."""

    def check_rejection(self, reason: str) -> None:  # noqa: B027
        """Raises `InputError` if the service would not take this reason."""

    @abstractmethod
    def arrival(self, query: Mapping[str, str]) -> Arrival | None:
        """Read a worker's ids, or None for a preview. A broken address raises `InputError` for them."""

    def confirm(self, arrival: Arrival) -> bool | None:
        """Whether the service has this worker on this assignment now; None if it cannot say."""
        return None

    @abstractmethod
    def handover(self, arrival: Arrival) -> Handover | None:
        """Say how work is handed in. The page adds the completion code to a POST's fields, as `code`."""
