"""Recruiting on Prolific. Every write but a bonus names the state that it wants, so a repeat does no harm."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from decimal import Decimal
from functools import cached_property, partial
from math import ceil, floor

from django import forms
from django.utils.translation import gettext

from evalsite.errors import InputError
from evalsite.recruiting.models import Entry, Submission
from evalsite.recruiting.services.base import (
    HALTED,
    OWN_PAUSE,
    STAND_IN,
    Arrival,
    Books,
    Handover,
    Quote,
    Service,
    Snapshot,
    Terms,
)
from evalsite.recruiting.services.prolific import account, bonuses, draft, listing
from evalsite.recruiting.services.prolific.facts import status_of, terms_of, work_of
from marketplace.errors import Busy, Refused, ServiceError, Uncertain
from marketplace.money import CENT, from_cents, to_cents
from marketplace.standin import StandIn
from prolific import records
from prolific.client import Client
from prolific.rules import SHORTEST_REJECTION
from prolific.transport import origin_of

Kind, Status = Entry.Kind, Submission.Status

QUICK_SECONDS = 3


class Prolific(Service):
    title = "Prolific"
    endpoints = {"live": "https://api.prolific.com"}
    domain = "prolific.com"
    currencies = ("USD", "GBP")
    routes = {"live": (1, "Prolific"), STAND_IN: (3, "Rehearsal on a Prolific stand-in (free)")}
    settings = {
        "project": (
            "Prolific's id of the project",
            forms.CharField(required=False, max_length=100, help_text="Prolific's id, if you have several."),
        )
    }

    @classmethod
    def stand_in(cls, port: int, currency: str) -> StandIn:
        from prolific.standin.server import ProlificStandIn

        # A rehearsal should not wait minutes for a bonus.
        return ProlificStandIn(port, bonus_delay=5, currency=currency)

    @cached_property
    def _client(self) -> Client:
        return Client(self.posting.endpoint)

    @cached_property
    def _project(self) -> records.Project:
        return account.find_project(self._client, self.posting.remote.get("project") or self.offer.project)

    @property
    def _quick_client(self) -> Client:
        """Make an impatient client, for calls that a worker waits for."""
        return Client(self.posting.endpoint, QUICK_SECONDS, patient=False)

    @cached_property
    def _published(self) -> Terms | None:
        return self.terms()

    def _priced(self, places: int) -> Terms:
        """Give the published terms, or a draft's with all its places, as their fee is rounded together."""
        return self._published or terms_of(draft.priced(self._client, self.posting, self._project.id, places))

    @property
    def _study_id(self) -> str:
        return str(self.posting.remote.get("study", ""))

    def check(self) -> list[str]:
        warnings = draft.check_pay(self.offer)
        account.check(self._client, self.offer, lambda: self._project)
        return warnings

    def quote(self, places: int) -> Quote:
        available = self._client.balance(self._project.workspace).available_balance
        return Quote(self._priced(places).fee_each, from_cents(floor(available)))

    def bonus_fee(self, amount: Decimal) -> Decimal:
        # The spare cent is for VAT, which is rounded apart from the fee.
        terms = self._priced(1)
        rate = (terms.fee_each + CENT / 2) / terms.reward
        return from_cents(ceil(to_cents(amount) * rate) + 1)

    def terms(self) -> Terms | None:
        return terms_of(self._client.study(self._study_id)) if self._study_id else None

    def sync(self) -> Snapshot:
        if not self._study_id:
            return Snapshot([], 0, listed=False)
        (study, halt, stopped_by_hand), rows = listing.look(self, self._client, self._study_id)
        terms = terms_of(study)
        work = [work_of(row, terms.fee_each) for row in rows]
        working = sum(row.status == Status.WORKING for row in work)
        paused = study.status == "PAUSED" and not halt
        return Snapshot(work, working, study.status in listing.LISTED, terms, halt, paused, stopped_by_hand)

    def books(self) -> Books:
        first = self.posting.entries.get(kind=Kind.PUBLISH)
        if "project" not in self.posting.remote:
            project = account.find_project(self._client, self.offer.project)
            self.posting.remember(project=project.id, fee_cents=first.fee_cents // first.places)
        places = self._client.study(self._study_id).total_available_places if self.happened(first) else 0
        return Books(places, partial(bonuses.paid_for, self._client))

    def departed(self) -> dict[Arrival, Submission.Status]:
        rows = self._quick_client.latest_submissions(self._study_id) if self._study_id else []
        gone = (row for row in rows if status_of(row) in (Status.RETURNED, Status.TIMED_OUT))
        return {Arrival(row.participant, row.id): status_of(row) for row in gone}

    def publish(self, entry: Entry) -> None:
        study = self._find(entry) or self._create(entry)
        if study.status != "UNPUBLISHED":
            return
        try:
            if (cost := study.total_cost) > entry.amount_cents + entry.fee_cents:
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
            found, _ = listing.look(self, self._client, self._study_id)
        study = found.study
        if "total" not in entry.detail:
            entry.remember(total=study.total_available_places + entry.places)
        if study.total_available_places < entry.detail["total"]:
            # More places would make a stopped study active again.
            listing.require_steady(study)
            if found.is_held:
                raise Refused(HALTED)
            self._client.set_places(study.id, entry.detail["total"])
            self.note(was_full=False)
        with _perhaps_half_done():
            if self.owns_pause:
                self._move(Kind.RESUME)

    def pause(self, entry: Entry) -> None:
        # If it is paused already, that does not become ours.
        self.note(**{OWN_PAUSE: self.owns_pause})
        self._move(Kind.PAUSE)

    def resume(self, entry: Entry) -> None:
        if self._study_id and listing.look(self, self._client, self._study_id)[0].is_held:
            raise Refused(HALTED)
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
                is_still_paused = self.owns_pause and study.status in listing.TRANSITIONS[Kind.RESUME][1]
                return study.total_available_places >= entry.detail["total"] and not is_still_paused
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
                f"this has {len(reason.strip())}.",
                field="reason",
            )

    def arrival(self, query: Mapping[str, str]) -> Arrival | None:
        ids = [query.get(name, "") for name in ("PROLIFIC_PID", "SESSION_ID")]
        if all(not text or text.startswith("{{") for text in ids):
            return None
        if not all(re.fullmatch(r"[A-Za-z0-9]{1,64}", text) for text in ids):
            raise InputError(
                gettext("Part of this address is missing. Please open the study again from Prolific.")
            )
        return Arrival(*ids)

    def confirm(self, arrival: Arrival) -> bool | None:
        if not self._study_id:
            return None
        try:
            row = self._quick_client.submission(arrival.assignment)
        except ServiceError as error:
            return False if isinstance(error, Refused) and error.code == "404" else None
        holds = status_of(row) in (Status.WORKING, Status.SUBMITTED, Status.APPROVED)
        return holds and (row.participant, row.study_id) == (arrival.worker, self._study_id)

    def handover(self, arrival: Arrival) -> Handover:
        site = origin_of(self.posting.endpoint) if self.posting.is_rehearsal else "https://app.prolific.com"
        fields = {"cc": draft.completion_code(self.posting)}
        return Handover("GET", f"{site}/submissions/complete", fields, gettext("Return to Prolific"))

    def _find(self, entry: Entry) -> records.Study | None:
        if not self._study_id and (project := self.posting.remote.get("project")):
            for row in self._client.studies(project):
                if entry.token in (row.internal_name or ""):
                    self.posting.remember(study=row.id)
        return self._client.study(self._study_id) if self._study_id else None

    def _create(self, entry: Entry) -> records.Study:
        filters = draft.filters_of(self._client, self.offer, self.posting.earlier_workers())
        fields = draft.draft_of(self.posting, entry.places, filters)
        self.posting.remember(project=self._project.id)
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
        return (
            bool(self._study_id) and self._client.study(self._study_id).status in listing.TRANSITIONS[kind][1]
        )

    def _move(self, kind: str) -> None:
        if not self._study_id:
            return
        action, statuses = listing.TRANSITIONS[kind]
        listing.require_steady(study := self._client.study(self._study_id))
        if study.status in statuses:
            if kind == Kind.PAUSE:
                self.note(**{OWN_PAUSE: True})
            self._client.transition(self._study_id, action)
            self.note(**{OWN_PAUSE: kind == Kind.PAUSE}, was_full=False)
        elif study.status == "ACTIVE":
            self.note(**{OWN_PAUSE: False})

    def _status_of(self, entry: Entry) -> Submission.Status:
        assert entry.submission
        return status_of(self._client.submission(entry.submission.remote_id))


@contextmanager
def _perhaps_half_done(applies: bool = True) -> Iterator[None]:
    """Turn `Busy` and `Refused` into `Uncertain`, as they would tell the ledger that nothing was done."""
    try:
        yield
    except (Busy, Refused) as error:
        if applies:
            raise Uncertain(*error.args) from None
        raise
