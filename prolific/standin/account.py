"""What the stand-in holds, and what happens to it as time passes. Money is in cents."""

import secrets
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple, TypeVar

from marketplace.money import from_cents, rounded, to_cents
from marketplace.standin import Payment

WORKSPACE, PROJECT = "a" * 24, "b" * 24
FEE_RATE = Decimal("0.333")
AUTO_APPROVAL = 21 * 24 * 3600
HOLDS_A_PLACE = ("ACTIVE", "AWAITING REVIEW", "APPROVED")

Row = TypeVar("Row")


class ApiError(Exception):
    def __init__(self, detail: object, status: int = 400) -> None:
        self.detail, self.status = detail, status


class Profile(NamedTuple):
    country: str = "US"
    approval_rate: int = 100
    approvals: int = 1000


def new_id() -> str:
    return secrets.token_hex(12)


def found(rows: dict[str, Row], key: str) -> Row:
    if key not in rows:
        raise ApiError("Not found.", 404)
    return rows[key]


@dataclass
class Study:
    fields: dict[str, Any]
    state: str = "UNPUBLISHED"
    """Where the researcher's last transition put it."""
    submissions: list["Submission"] = field(default_factory=list)
    id: str = field(default_factory=new_id)
    was_full: bool = False
    busy_until: float = 0
    """Until then, it shows as PROCESSING."""

    @property
    def places(self) -> int:
        return int(self.fields["total_available_places"])

    @property
    def reward(self) -> int:
        return int(self.fields["reward"])

    def count(self, *statuses: str) -> int:
        return sum(submission.status in statuses for submission in self.submissions)

    @property
    def is_full(self) -> bool:
        return self.count("AWAITING REVIEW", "APPROVED") >= self.places

    @property
    def status(self) -> str:
        if self.busy_until:
            return "PROCESSING"
        if self.state == "COMPLETED" or self.is_full:
            return "AWAITING REVIEW" if self.count("ACTIVE", "AWAITING REVIEW") else "COMPLETED"
        return self.state


@dataclass
class Submission:
    study: Study = field(repr=False, compare=False)
    participant: str
    started_at: float
    status: str = "ACTIVE"
    completed_at: float | None = None
    code: str | None = None
    message: str = ""
    bonuses: list[int] = field(default_factory=list)
    id: str = field(default_factory=new_id)


class Bonus(NamedTuple):
    submission: Submission
    cents: int


@dataclass
class Account:
    currency: str
    bonus_delay: float
    now: float = 0
    balance: Decimal = Decimal(0)
    fee_rate: Decimal = FEE_RATE
    """The workspace's, which is what is charged."""
    relists: bool = False
    """Whether a study that filled and then lost a submission is listed again. Prolific says it is paused."""
    processing: float = 0
    """The seconds for which a study takes no transition after one."""
    other_workspaces: list[str] = field(default_factory=list)
    """Their ids. They have no projects, and are listed first."""
    payments: list[Payment] = field(default_factory=list)
    projects: dict[str, str] = field(default_factory=lambda: {PROJECT: "Rehearsals"})
    profiles: dict[str, Profile] = field(default_factory=dict)
    """Somebody without one passes every filter but the block list."""
    studies: dict[str, Study] = field(default_factory=dict)
    submissions: dict[str, Submission] = field(default_factory=dict)
    batches: dict[str, list[Bonus]] = field(default_factory=dict)
    due: list[tuple[float, Bonus]] = field(default_factory=list)

    def fee(self, cents: int) -> int:
        return to_cents(rounded(from_cents(cents) * self.fee_rate))

    def cost(self, cents: int, times: int = 1) -> int:
        return (cents + self.fee(cents)) * times

    @property
    def available(self) -> int:
        held = sum(self.cost(bonus.cents) for _, bonus in self.due)
        for study in self.studies.values():
            is_open = study.state in ("ACTIVE", "PAUSED")
            places = study.places if is_open else study.count(*HOLDS_A_PLACE)
            held += self.cost(study.reward, places - study.count("APPROVED"))
        return to_cents(self.balance) - held

    def need(self, cents: int) -> None:
        if cents > self.available:
            raise ApiError("The workspace has insufficient funds.")

    def approve(self, submission: Submission) -> None:
        submission.status = "APPROVED"
        self._pay(submission, "reward", submission.study.reward)

    def advance(self, now: float) -> None:
        self.now = now
        for study in self.studies.values():
            if study.was_full and not study.is_full and study.state == "ACTIVE" and not self.relists:
                study.state = "PAUSED"
            study.was_full = study.is_full
            study.busy_until = study.busy_until if now < study.busy_until else 0
        for row in self.submissions.values():
            allowed = 60 * row.study.fields["maximum_allowed_time"]
            if row.status == "ACTIVE" and now > row.started_at + allowed:
                row.status = "TIMED-OUT"
            elif row.status == "AWAITING REVIEW" and now >= (row.completed_at or now) + AUTO_APPROVAL:
                self.approve(row)
        for when, bonus in self.due:
            if when <= now:
                bonus.submission.bonuses.append(bonus.cents)
                self._pay(bonus.submission, "bonus", bonus.cents)
        self.due = [(when, bonus) for when, bonus in self.due if when > now]

    def _pay(self, submission: Submission, kind: str, cents: int) -> None:
        amount, fee = from_cents(cents), from_cents(self.fee(cents))
        self.payments.append(Payment(submission.participant, kind, amount, fee))
        self.balance -= amount + fee
