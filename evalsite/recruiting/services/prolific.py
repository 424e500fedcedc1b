"""Prolific. Every write but a bonus names the state that it wants, so repeating it does no harm."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from decimal import Decimal
from functools import cached_property
from math import ceil, floor

from evalsite.errors import InputError
from evalsite.recruiting.models import Entry, Submission
from evalsite.recruiting.services import prolific_bonuses as bonuses
from evalsite.recruiting.services import prolific_draft as drafts
from evalsite.recruiting.services.base import Arrival, Handover, Quote, Service, Snapshot, Work
from marketplace.errors import Busy, Refused, ServiceError, Uncertain
from marketplace.money import from_cents, to_cents
from prolific import records
from prolific.client import Client
from prolific.rules import SHORTEST_REJECTION
from prolific.transport import origin_of, token_for

Kind, Status = Entry.Kind, Submission.Status

STATUSES = {
    "AWAITING REVIEW": Status.SUBMITTED,
    "APPROVED": Status.APPROVED,
    "PARTIALLY APPROVED": Status.APPROVED,
    "REJECTED": Status.REJECTED,
    "RETURNED": Status.RETURNED,
    "SCREENED OUT": Status.RETURNED,
    "TIMED-OUT": Status.TIMED_OUT,
}
LISTED = ("ACTIVE", "PUBLISHING")
# Each action, and the statuses in which it is still to be done.
TRANSITIONS: dict[str, tuple[str, tuple[str, ...]]] = {
    Kind.PAUSE: ("PAUSE", LISTED),
    Kind.RESUME: ("START", ("PAUSED",)),
    Kind.STOP: ("STOP", (*LISTED, "PAUSED")),
}
CONFIRM_TIMEOUT = 3
SAMPLE_CENTS = 10_000


class Prolific(Service):
    title = "Prolific"
    endpoints = {"live": "https://api.prolific.com"}

    @cached_property
    def _client(self) -> Client:
        return Client(self.posting.endpoint)

    @cached_property
    def _project(self) -> records.Project:
        return drafts.find_project(self._client, self.posting.remote.get("project") or self.offer.project)

    @cached_property
    def _fee_rate(self) -> Decimal:
        return self._client.cost(SAMPLE_CENTS, 1) / SAMPLE_CENTS - 1

    @property
    def _study_id(self) -> str:
        return str(self.posting.remote.get("study", ""))

    def check(self) -> list[str]:
        warnings = drafts.check_pay(self.offer)
        try:
            token_for(self.posting.endpoint)
        except Busy as error:
            raise InputError(str(error)) from None
        try:
            currency = self._client.balance(self._project.workspace).currency_code
            drafts.filters_of(self._client, self.offer, [])
        except Refused as error:
            raise InputError(f"{error}{' Check PROLIFIC_TOKEN.' if error.code == '401' else ''}") from None
        if currency != self.offer.currency:
            raise InputError(
                f"This Prolific workspace pays in {currency}, not {self.offer.currency}. "
                f"Give the reward and budget in {currency}, with --currency {currency}."
            )
        return warnings

    def quote(self, places: int) -> Quote:
        available = self._client.balance(self._project.workspace).available_balance
        return Quote(from_cents(self._fee_cents(places)), from_cents(floor(available)))

    def bonus_fee(self, amount: Decimal) -> Decimal:
        # The spare cent is for VAT, which is rounded apart from the fee.
        return from_cents(ceil(to_cents(amount) * self._fee_rate) + 1)

    def sync(self) -> Snapshot:
        if not self._study_id:
            return Snapshot([], 0, listed=False)
        listed = self._client.study(self._study_id).status in LISTED
        fee = from_cents(self.posting.remote["fee_cents"])
        work = [
            Work(row.id, row.participant, _status(row), fee, _aware(row.started_at), _aware(row.completed_at))
            for row in self._client.submissions(self._study_id)
        ]
        return Snapshot(work, sum(row.status == Status.WORKING for row in work), listed)

    def publish(self, entry: Entry) -> None:
        study = self._find(entry) or self._create(entry)
        if study.status != "UNPUBLISHED":
            return
        try:
            # The calculator is not told the workspace, whose fee may differ.
            if (cost := study.total_cost or 0) > entry.amount_cents + entry.fee_cents:
                quoted = entry.amount + entry.fee
                raise Refused(f"Prolific would charge {cost / 100:.2f}, not the {quoted} that it quoted.")
            self._client.transition(study.id, "PUBLISH")
        except Refused:
            # Prolific deletes only drafts. Whatever stays is found again by its name.
            self.posting.remember(study="")
            with suppress(ServiceError):
                self._client.delete_draft(study.id)
            raise

    def extend(self, entry: Entry) -> None:
        with _perhaps_half_done("total" in entry.detail):
            study = self._client.study(self._study_id)
        if "total" not in entry.detail:
            entry.remember(total=study.total_available_places + entry.places)
        if study.total_available_places < entry.detail["total"]:
            self._client.set_places(study.id, entry.detail["total"])
        with _perhaps_half_done():
            self._move(Kind.RESUME)

    def pause(self, entry: Entry) -> None:
        self._move(Kind.PAUSE)

    def resume(self, entry: Entry) -> None:
        self._move(Kind.RESUME)

    def stop(self, entry: Entry) -> None:
        self._move(Kind.STOP)

    def approve(self, entry: Entry) -> None:
        assert entry.submission
        self._client.approve(entry.submission.remote_id)

    def reject(self, entry: Entry) -> None:
        assert entry.submission
        self._client.reject(entry.submission.remote_id, entry.reason)

    def bonus(self, entry: Entry) -> None:
        bonuses.pay(self._client, self._study_id, entry)

    def happened(self, entry: Entry) -> bool:
        match entry.kind:
            case Kind.PUBLISH:
                study = self._find(entry)
                return study is not None and study.status != "UNPUBLISHED"
            case Kind.EXTEND if "total" in entry.detail:
                study = self._client.study(self._study_id)
                return study.total_available_places >= entry.detail["total"] and study.status != "PAUSED"
            case Kind.PAUSE | Kind.RESUME | Kind.STOP:
                return not self._is_to_do(entry.kind)
            case Kind.APPROVE:
                return self._status_of(entry) == Status.APPROVED
            case Kind.REJECT:
                return self._status_of(entry) == Status.REJECTED
            case Kind.BONUS:
                return bonuses.has_shown_up(self._client, entry)
        return False

    def may_repeat(self, entry: Entry, now: datetime) -> bool:
        return entry.kind != Kind.BONUS or not bonuses.may_have_been_paid(entry)

    def check_rejection(self, reason: str) -> None:
        if len(reason.strip()) < SHORTEST_REJECTION:
            raise InputError(
                f"Prolific needs a reason of at least {SHORTEST_REJECTION} characters; "
                f"this has {len(reason.strip())}."
            )

    def arrival(self, query: Mapping[str, str]) -> Arrival | None:
        ids = [query.get(name, "") for name in ("PROLIFIC_PID", "SESSION_ID")]
        if all(not text or text.startswith("{{") for text in ids):
            return None
        if not all(re.fullmatch(r"[A-Za-z0-9]{1,64}", text) for text in ids):
            raise InputError("Part of this address is missing. Please open the study again from Prolific.")
        return Arrival(*ids)

    def confirm(self, arrival: Arrival) -> bool | None:
        if not self._study_id:
            return None
        try:
            row = Client(self.posting.endpoint, CONFIRM_TIMEOUT, patient=False).submission(arrival.assignment)
        except ServiceError as error:
            return False if isinstance(error, Refused) and error.code == "404" else None
        holds = _status(row) in (Status.WORKING, Status.SUBMITTED, Status.APPROVED)
        return holds and (row.participant, row.study_id) == (arrival.worker, self._study_id)

    def handover(self, arrival: Arrival) -> Handover:
        site = origin_of(self.posting.endpoint) if self.posting.is_rehearsal else "https://app.prolific.com"
        fields = {"cc": drafts.completion_code(self.posting)}
        return Handover("GET", f"{site}/submissions/complete", fields, "Return to Prolific")

    def _fee_cents(self, places: int) -> int:
        reward, places = to_cents(self.offer.reward), max(places, 1)
        return ceil(self._client.cost(reward, places) / places) - reward

    def _find(self, entry: Entry) -> records.Study | None:
        if not self._study_id and (project := self.posting.remote.get("project")):
            for row in self._client.studies(project):
                if entry.token in (row.internal_name or ""):
                    self.posting.remember(study=row.id)
        return self._client.study(self._study_id) if self._study_id else None

    def _create(self, entry: Entry) -> records.Study:
        fields = drafts.draft_of(self._client, self.posting, entry.places)
        self.posting.remember(project=self._project.id, fee_cents=self._fee_cents(entry.places))
        name = f"refstudy {self.posting.subject.name[:40]} {entry.token}"
        study = self._client.create_draft(fields | {"project": self._project.id, "internal_name": name})
        try:
            entry.remember(draft=study.id)
        except Uncertain:
            # This process stalled, and the one that took over may have made a study of its own.
            self.posting.refresh_from_db()
            if self._study_id not in ("", study.id):
                self._client.delete_draft(study.id)
            raise
        self.posting.remember(study=study.id)
        return study

    def _is_to_do(self, kind: str) -> bool:
        return bool(self._study_id) and self._client.study(self._study_id).status in TRANSITIONS[kind][1]

    def _move(self, kind: str) -> None:
        if not self._study_id:
            return
        action, statuses = TRANSITIONS[kind]
        status = self._client.study(self._study_id).status
        if status == "PUBLISHING" and status in statuses:
            raise Busy("Prolific is still publishing the study.")
        if status in statuses:
            self._client.transition(self._study_id, action)

    def _status_of(self, entry: Entry) -> Submission.Status:
        assert entry.submission
        return _status(self._client.submission(entry.submission.remote_id))


@contextmanager
def _perhaps_half_done(applies: bool = True) -> Iterator[None]:
    """`Busy` and `Refused` would tell the ledger that nothing was done."""
    try:
        yield
    except (Busy, Refused) as error:
        if applies:
            raise Uncertain(str(error)) from None
        raise


def _status(row: records.Submission) -> Submission.Status:
    """One that we do not know holds its place and earns nothing yet."""
    return STATUSES.get(row.status, Status.WORKING)


def _aware(moment: datetime | None) -> datetime | None:
    return moment.replace(tzinfo=UTC) if moment and not moment.tzinfo else moment
