"""The stand-in's state, and what time and workers do to it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from decimal import Decimal
from urllib.parse import urlencode, urlsplit

from marketplace.errors import Refused
from marketplace.standin import Payment, StandIn
from mturk import qualifications as known
from mturk.questions import PREVIEW, WORKER_ID, answer_xml, url_of
from mturk.standin.limits import COMPARATORS
from mturk.standin.records import DAY, Assignment, Hit, Json, Profile, new_id


class Market:
    def __init__(self, account: StandIn, lag: float) -> None:
        self.account, self.lag = account, lag
        self.origin = account.url
        self.types: dict[str, Json] = {}
        self.hits: dict[str, Hit] = {}
        self.bonuses: list[Json] = []
        self.kinds: dict[str, Json] = {}
        self.grants: defaultdict[str, dict[str, Json]] = defaultdict(dict)
        self.emailed: list[str] = []
        self.profiles: defaultdict[str, Profile] = defaultdict(Profile)
        self.tokens: dict[tuple[str, str], tuple[float, str]] = {}

    @property
    def now(self) -> float:
        return self.account.clock()

    def shows(self, since: float) -> bool:
        """Whether the API has caught up with what happened then."""
        return not self.lag or self.now >= since + self.lag

    def assignments(self) -> Iterator[Assignment]:
        return (assignment for hit in self.hits.values() for assignment in hit.assignments)

    def catch_up(self) -> None:
        now = self.now
        for work in list(self.assignments()):
            if work.status == "Accepted" and now > work.deadline:
                self.free(work)
            elif work.status == "Submitted" and now >= work.auto_approval:
                self.approve(work, work.auto_approval)
        for hit in self.hits.values():
            last = max([hit.expires, *(work.submitted for work in hit.assignments)])
            hit.disposed |= now >= last + 120 * DAY and not hit.count("Accepted", "Submitted")

    def require_funds(self, cost: Decimal) -> None:
        if cost > self.account.balance:
            raise Refused("This Requester has insufficient funds in their account.", "InsufficientFunds")

    def pay(self, payment: Payment) -> None:
        self.account.balance -= payment.amount + payment.fee
        self.account.payments.append(payment)

    def approve(self, work: Assignment, when: float) -> None:
        work.status, work.decided = "Approved", when
        self.pay(Payment(work.worker, "reward", work.hit.reward, work.hit.fee))

    def used(self, operation: str, parameters: Json) -> str | None:
        """The id that an earlier call with this request token got, for 24 hours."""
        when, result = self.tokens.get((operation, parameters.get("UniqueRequestToken", "")), (0, None))
        return result if self.now < when + DAY else None

    def use(self, operation: str, parameters: Json, result: str) -> None:
        if "UniqueRequestToken" in parameters:
            self.tokens[operation, parameters["UniqueRequestToken"]] = (self.now, result)

    def obstacle(self, hit: Hit, worker: str) -> str:
        """Why this worker cannot accept, or nothing."""
        if any(work.worker == worker for work in hit.assignments):
            return "You have taken this HIT already."
        if hit.status(self.now) != "Assignable":
            return "No assignment of this HIT is available."
        held = self._qualifications_of(worker)
        is_fit = all(_is_met(rule, held) for rule in hit.terms["QualificationRequirements"])
        return "" if is_fit else "You do not meet this HIT's qualification requirements."

    def accept(self, hit: Hit, worker: str) -> Assignment:
        check_worker(worker)
        if why := self.obstacle(hit, worker):
            raise Refused(why)
        hit.assignments.append(Assignment(hit.freed.pop(0) if hit.freed else new_id(), hit, worker, self.now))
        return hit.assignments[-1]

    def held_by(self, worker: str) -> list[Assignment]:
        return [work for work in self.assignments() if work.worker == worker and work.status == "Accepted"]

    def free(self, work: Assignment) -> None:
        work.hit.assignments.remove(work)
        work.hit.freed.append(work.id)

    def submit(self, fields: Mapping[str, str], worker: str | None) -> Assignment:
        claimed = fields.get("assignmentId")
        if claimed == PREVIEW:
            raise Refused("This is a preview. Accept the HIT before you submit it.")
        work = next((w for w in self.assignments() if w.id == claimed and w.status == "Accepted"), None)
        if not work or worker not in (None, work.worker):
            raise Refused("You do not hold this assignment: it was submitted, returned or ran out of time.")
        answers = {name: text for name, text in fields.items() if name not in ("assignmentId", "hitId")}
        if not answers:
            raise Refused("The form must have a field besides assignmentId.")
        work.status, work.submitted, work.answer = "Submitted", self.now, answer_xml(answers)
        return work

    def _qualifications_of(self, worker: str) -> Json:
        profile = self.profiles[worker]
        statuses = [work.status for work in self.assignments() if work.worker == worker]
        approved = profile.approved + statuses.count("Approved")
        decided = approved + profile.rejected + statuses.count("Rejected")
        return {
            known.LOCALE: {"Country": profile.country},
            known.APPROVAL_RATE: 100 if decided < 100 else 100 * approved // decided,
            known.HITS_APPROVED: approved,
            **{kind: rows[worker]["IntegerValue"] for kind, rows in self.grants.items() if worker in rows},
        }


def check_worker(worker: str) -> None:
    if not WORKER_ID.fullmatch(worker):
        raise Refused("A worker id is an A and then capital letters or digits, such as A1WORKER.")


def task_url(hit: Hit, work: Assignment | None) -> str:
    """With no assignment, the preview's."""
    added = {"assignmentId": work.id if work else PREVIEW, "hitId": hit.id}
    if work:
        added |= {"workerId": work.worker, "turkSubmitTo": hit.origin}
    parts = urlsplit(url_of(hit.question))
    return parts._replace(query="&".join(filter(None, [parts.query, urlencode(added)]))).geturl()


def _is_met(rule: Json, held: Json) -> bool:
    kind = rule["QualificationTypeId"]
    if kind == known.LOCALE:
        return held[kind] in rule["LocaleValues"]
    return bool(held[kind] >= rule["IntegerValues"][0]) if kind in COMPARATORS else kind not in held
