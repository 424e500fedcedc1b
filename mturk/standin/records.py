"""What the stand-in keeps. Times are seconds since the epoch."""

import secrets
import string
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from mturk.fees import reward_fee

Json = dict[str, Any]
DAY = 86_400


def new_id() -> str:
    return "3" + "".join(secrets.choice(string.ascii_uppercase + string.digits) for _ in range(29))


@dataclass
class Profile:
    """What MTurk knows of a worker, apart from their work on this stand-in."""

    country: str = "US"
    approved: int = 5000
    rejected: int = 0


@dataclass
class Assignment:
    id: str
    hit: "Hit" = field(repr=False, compare=False)
    worker: str
    accepted: float
    status: str = "Accepted"
    """The API never shows one that is only accepted."""
    submitted: float = 0
    decided: float = 0
    answer: str = ""
    feedback: str = ""

    @property
    def deadline(self) -> float:
        return self.accepted + int(self.hit.terms["AssignmentDurationInSeconds"])

    @property
    def auto_approval(self) -> float:
        return self.submitted + int(self.hit.terms["AutoApprovalDelayInSeconds"])

    def described(self) -> Json:
        decision = {"Approved": "ApprovalTime", "Rejected": "RejectionTime"}.get(self.status)
        return {
            "AssignmentId": self.id,
            "WorkerId": self.worker,
            "HITId": self.hit.id,
            "AssignmentStatus": self.status,
            "AcceptTime": self.accepted,
            "SubmitTime": self.submitted,
            "AutoApprovalTime": self.auto_approval,
            "Answer": self.answer,
            **({decision: self.decided} if decision else {}),
            **({"RequesterFeedback": self.feedback} if self.feedback else {}),
        }


@dataclass
class Hit:
    id: str
    type_id: str
    terms: Json
    question: str
    annotation: str
    origin: str
    """Ours, as the requester spelt it; their page submits to no other."""
    places: int
    created: float
    expires: float
    assignments: list[Assignment] = field(default_factory=list)
    freed: list[str] = field(default_factory=list)
    """Ids of returned and abandoned assignments, which the next workers get."""
    expiries: set[float] = field(default_factory=set)
    disposed: bool = False

    @property
    def reward(self) -> Decimal:
        return Decimal(self.terms["Reward"])

    @property
    def fee(self) -> Decimal:
        return reward_fee(self.reward, self.places)

    def count(self, *statuses: str) -> int:
        return sum(assignment.status in statuses for assignment in self.assignments)

    def status(self, now: float) -> str:
        if self.disposed:
            return "Disposed"
        if now < self.expires and len(self.assignments) < self.places:
            return "Assignable"
        return "Unassignable" if self.count("Accepted") else "Reviewable"

    def described(self, now: float) -> Json:
        return {
            **self.terms,
            **({"RequesterAnnotation": self.annotation} if self.annotation else {}),
            "HITId": self.id,
            "HITTypeId": self.type_id,
            "HITGroupId": self.type_id,
            "CreationTime": self.created,
            "Expiration": self.expires,
            "Question": self.question,
            "HITStatus": self.status(now),
            "HITReviewStatus": "NotReviewed",
            "MaxAssignments": self.places,
            "NumberOfAssignmentsPending": self.count("Accepted"),
            "NumberOfAssignmentsAvailable": self.places - len(self.assignments),
            "NumberOfAssignmentsCompleted": self.count("Approved", "Rejected"),
        }
