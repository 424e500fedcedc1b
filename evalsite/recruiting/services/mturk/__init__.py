"""Amazon Mechanical Turk, or a service with the same API."""

import hashlib
import logging
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cached_property
from urllib.parse import urlsplit

from django import forms
from django.utils import timezone
from django.utils.translation import gettext

from evalsite.errors import InputError
from evalsite.recruiting.models import Entry, Posting, Submission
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
    Work,
)
from evalsite.recruiting.services.mturk.hits import SETTLED, Hits, Json, is_open
from marketplace.errors import Busy, Refused, ServiceError
from marketplace.standin import StandIn
from mturk import fees, questions
from mturk.client import ENDPOINTS, Client, credentials_for, is_repeat

logger = logging.getLogger(__name__)

CLOSED = "Amazon closed Mechanical Turk on 2026-09-30. Expect this endpoint to refuse, or no worker to come."
# MTurk remembers a request token for 24 hours, and deletes an idle HIT after 120 days.
TOKEN_LIFE = timedelta(hours=23)
HIT_LIFE = timedelta(days=119)


class MTurk(Service):
    title = "MTurk"
    endpoints = ENDPOINTS
    domain = "mturk.com"
    routes = {
        STAND_IN: (4, "Rehearsal on an MTurk stand-in (free)"),
        "live": (5, "MTurk (closed by Amazon on 2026-09-30)"),
        "sandbox": (6, "MTurk's sandbox (closed too)"),
    }
    settings = {
        "days": (
            "how long it stays listed on MTurk; default: 7",
            forms.IntegerField(
                label="Days listed on MTurk", required=False, initial=7, min_value=1, max_value=365
            ),
        )
    }
    currencies = ("USD",)
    frames_the_page = True
    keeps_rejected_places = True

    @classmethod
    def stand_in(cls, port: int, currency: str) -> StandIn:
        from mturk.standin.server import MTurkStandIn

        return MTurkStandIn(port)

    @cached_property
    def _client(self) -> Client:
        return Client(self.posting.endpoint)

    @property
    def _hits(self) -> Hits:
        return Hits(self._client, self.posting)

    @property
    def _origin(self) -> str:
        parts = urlsplit(self.posting.endpoint)
        return f"{parts.scheme}://{parts.netloc.lower()}"

    @property
    def _is_amazon(self) -> bool:
        return (urlsplit(self.posting.endpoint).hostname or "").endswith((".amazonaws.com", ".api.aws"))

    @property
    def frame_ancestors(self) -> list[str]:
        if self.posting.is_rehearsal:
            port = urlsplit(self._origin).port or 80
            return list(dict.fromkeys([self._origin, f"http://127.0.0.1:{port}", f"http://localhost:{port}"]))
        return [*questions.FRAMING_ORIGINS, *([] if self._is_amazon else [self._origin])]

    def check(self) -> list[str]:
        closed = [CLOSED] if self._is_amazon else []
        try:
            if self.offer.currency != "USD":
                raise Refused(f"MTurk pays in USD only, not in {self.offer.currency}.")
            if not self.posting.is_rehearsal:
                for name, url in (("endpoint", self.posting.endpoint), ("site", self.posting.site)):
                    if urlsplit(url).scheme != "https":
                        raise Refused(
                            f"MTurk needs the {name}'s address to start with https://, not {url!r}."
                        )
            credentials_for(self.posting.endpoint)
        except Refused as error:
            field = "currency" if self.offer.currency != "USD" else None
            raise InputError(" ".join([str(error), *closed]), field=field) from None
        return closed + (["MTurk has no projects, so the project is ignored."] if self.offer.project else [])

    def quote(self, places: int) -> Quote:
        grown = self._hits.growable(places)
        fee = fees.reward_fee(self.offer.reward, places + (grown["MaxAssignments"] if grown else 0))
        return Quote(fee, Decimal(self._client.call("GetAccountBalance")["AvailableBalance"]))

    def bonus_fee(self, amount: Decimal) -> Decimal:
        return fees.bonus_fee(amount)

    def sync(self) -> Snapshot:
        # HITs are read first, so that someone who submits meanwhile is counted twice rather than missed.
        hits = self._hits.current()
        work = [
            Work(
                row["AssignmentId"],
                row["WorkerId"],
                Submission.Status(row["AssignmentStatus"].lower()),
                fees.reward_fee(Decimal(hit["Reward"]), hit["MaxAssignments"]),
                row["AcceptTime"].astimezone(UTC),
                row["SubmitTime"].astimezone(UTC),
            )
            for hit in hits
            for row in self._hits.assignments(hit)
        ]
        in_progress = sum(hit["NumberOfAssignmentsPending"] for hit in hits)
        # A place that is held may be returned, and then anyone can take it.
        listed = any(is_open(hit) and hit["HITStatus"] != "Reviewable" for hit in hits)
        if listed or in_progress:
            try:
                self._hits.keep_out(row.worker for row in work)
            except ServiceError as error:  # Pay must not wait for this, and the next sync tries again.
                logger.warning("Earlier workers are not all kept out yet (%s).", type(error).__name__)
        if (
            hits
            and all(map(is_open, hits))
            and not self.posting.entries.filter(kind="pause", state="uncertain").exists()
        ):
            self.note(**{OWN_PAUSE: False})
        halt = Posting.Halt.BY_HAND if self._was_expired_by_hand(hits) else ""
        return Snapshot(work, in_progress, listed, halt=halt)

    def books(self) -> Books:
        def bonuses_of(submission: Submission) -> list[Decimal]:
            return [Decimal(row["BonusAmount"]) for row in self._bonuses(submission)]

        return Books(sum(hit["MaxAssignments"] for hit in self._hits.find_all()), bonuses_of)

    def publish(self, entry: Entry) -> None:
        if not self.happened(entry):
            self._hits.keep_out([])
            self._hits.create(entry)

    def extend(self, entry: Entry) -> None:
        if not self.happened(entry):
            # The step that adds places is the last, so that a failure before it has added none.
            self.resume(entry)
            self._hits.add(entry)

    def pause(self, entry: Entry) -> None:
        self.note(**{OWN_PAUSE: not self._was_expired_by_hand(self._hits.current())})
        self._hits.expire()

    def resume(self, entry: Entry) -> None:
        if self._was_expired_by_hand(hits := self._hits.current()):
            raise Refused(HALTED)
        # Until every HIT is open again, those that are not are our doing.
        self.note(**{OWN_PAUSE: not all(map(is_open, hits))})
        self._hits.reopen()
        self.note(**{OWN_PAUSE: False})

    def stop(self, entry: Entry) -> None:
        self._hits.expire()

    def approve(self, entry: Entry) -> None:
        assert entry.submission
        overriding = entry.submission.status == Submission.Status.REJECTED
        self._review(entry, "ApproveAssignment", "Approved", OverrideRejection=overriding)

    def reject(self, entry: Entry) -> None:
        self._review(entry, "RejectAssignment", "Rejected", RequesterFeedback=entry.reason)

    def bonus(self, entry: Entry) -> None:
        if self.happened(entry):
            return
        assignment, token = self._assignment(entry), entry.token
        # The entry's token names the submission by row, and a restored database can give that row to another.
        # One that has been sent under it keeps it.
        if token[:10] not in entry.detail.get("reference", ""):
            token = hashlib.sha256(f"{token}:{assignment['AssignmentId']}".encode()).hexdigest()[:32]
        entry.remember(reference=f"(ref {token[:10]})")
        try:
            self._client.call(
                "SendBonus",
                WorkerId=assignment["WorkerId"],
                AssignmentId=assignment["AssignmentId"],
                BonusAmount=f"{entry.amount:.2f}",
                Reason=f"{entry.reason} {entry.detail['reference']}".strip(),
                UniqueRequestToken=token,
            )
        except Refused as error:
            if not is_repeat(error):
                raise

    def happened(self, entry: Entry) -> bool:
        match entry.kind:
            case Entry.Kind.PUBLISH | Entry.Kind.EXTEND:
                return self._hits.were_added(entry)
            case Entry.Kind.PAUSE | Entry.Kind.STOP:
                return not any(map(is_open, self._hits.current()))
            case Entry.Kind.RESUME:
                return all(map(is_open, self._hits.current()))
            case Entry.Kind.APPROVE:
                return self._assignment(entry)["AssignmentStatus"] == "Approved"
            case Entry.Kind.REJECT:
                return self._assignment(entry)["AssignmentStatus"] == "Rejected"
        if "reference" not in entry.detail:
            return False
        assert entry.submission
        paid = self._bonuses(entry.submission)
        return any(entry.detail["reference"] in row.get("Reason", "") for row in paid)

    def may_repeat(self, entry: Entry, now: datetime) -> bool:
        """Allow a repeat while MTurk knows the token, or once the last attempt cannot be on its way."""
        if entry.kind not in (Entry.Kind.PUBLISH, Entry.Kind.EXTEND, Entry.Kind.BONUS) or not entry.detail:
            return True
        first = entry.first_sent_at or entry.created_at
        if entry.kind != Entry.Kind.BONUS and now - first > HIT_LIFE:
            return False
        return now - first < TOKEN_LIFE or now - (entry.sent_at or first) > SETTLED

    def check_rejection(self, reason: str) -> None:
        if not reason.strip() or len(reason) > questions.LONGEST_FEEDBACK or questions.CONTROL.search(reason):
            raise InputError(
                "MTurk needs a reason of 1 to 1,024 characters, with no control characters.", field="reason"
            )

    def arrival(self, query: Mapping[str, str]) -> Arrival | None:
        assignment, worker = query.get("assignmentId", questions.PREVIEW), query.get("workerId", "")
        if assignment == questions.PREVIEW:
            return None
        if not questions.ENTITY_ID.fullmatch(assignment) or not questions.WORKER_ID.fullmatch(worker):
            raise InputError(
                gettext("This address lacks your MTurk ids. Please open the HIT from MTurk again.")
            )
        if query.get("hitId") not in [hit["id"] for hit in self.posting.remote.get("hits", [])]:
            raise InputError(gettext("This HIT is not known here. If it is new, please reload in a minute."))
        return Arrival(worker, assignment, self._submit_origin(query.get("turkSubmitTo", "")))

    def handover(self, arrival: Arrival) -> Handover:
        url = self._submit_origin(arrival.submit_to) + questions.SUBMIT_PATH
        return Handover("POST", url, {"assignmentId": arrival.assignment}, gettext("Submit the HIT"))

    def _was_expired_by_hand(self, hits: list[Json]) -> bool:
        """Whether a HIT has ended well before its time, and not by us. That holds until a person lifts it."""
        has_ended = not all(map(is_open, hits)) or len(hits) < len(self.posting.remote.get("hits", []))
        is_early = timezone.now().timestamp() < self.posting.remote.get("until", 0) - 3600
        if hits and all(map(is_open, hits)):
            return False
        return bool(self.posting.halt) or (has_ended and is_early and not self.owns_pause)

    def _submit_origin(self, claimed: str) -> str:
        origin = claimed.removesuffix("/")
        if origin not in (*questions.SUBMIT_ORIGINS, self._origin):
            raise InputError(
                gettext("This address does not lead back to MTurk. Please open the HIT from MTurk again.")
            )
        return origin

    def _bonuses(self, submission: Submission) -> Iterator[Json]:
        return self._client.each("ListBonusPayments", "BonusPayments", AssignmentId=submission.remote_id)

    def _assignment(self, entry: Entry) -> dict[str, str]:
        assert entry.submission
        return dict(self._client.call("GetAssignment", AssignmentId=entry.submission.remote_id)["Assignment"])

    def _review(self, entry: Entry, operation: str, outcome: str, **parameters: object) -> None:
        assert entry.submission
        try:
            self._client.call(operation, AssignmentId=entry.submission.remote_id, **parameters)
        except Refused as error:
            if error.code != "InvalidAssignmentState":
                raise
            status = self._assignment(entry)["AssignmentStatus"]
            if status == "Submitted":
                raise Busy("MTurk lists this work, but is not ready to have it reviewed.") from None
            if status != outcome:
                raise Refused(f"MTurk has {status.lower()} this work already.", error.code) from None
