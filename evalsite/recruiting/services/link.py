"""A plain link. The researcher hands it out and pays; the ledger says who is owed what."""

from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal

from analysis.messages import Message, Remedy
from evalsite.recruiting.models import Entry, Submission
from evalsite.recruiting.services.base import Arrival, Books, Quote, Service, Snapshot, Work
from evalsite.recruiting.visits import at_work
from marketplace.money import ZERO


class Link(Service):
    title = "a plain link"
    routes = {"none": (2, "A link that you hand out, and pay for yourself")}
    has_accounts = False
    keeps_rejected_places = True

    def check(self) -> list[str]:
        pay = "No money moves through a link: pay by completion code, from "
        warnings: list[str] = [
            Message(pay, Remedy("`recruit ledger`", "the ledger"), ", and then mark it as paid.")
        ]
        offer = self.offer
        if offer.countries or offer.keep_out or offer.min_approval_rate or offer.min_approved:
            warnings.append("Anybody can follow a link, so the conditions on who may take part do nothing.")
        return warnings

    def quote(self, places: int) -> Quote:
        return Quote(ZERO, None)

    def bonus_fee(self, amount: Decimal) -> Decimal:
        return ZERO

    def sync(self) -> Snapshot:
        decided = dict(self.posting.submissions.values_list("remote_id", "status"))
        work = [
            Work(code, "", Submission.Status(decided.get(code, "submitted")), ZERO, arrived, finished)
            for code, arrived, finished in self.posting.visits.exclude(finished_at=None).values_list(
                "code", "arrived_at", "finished_at"
            )
        ]
        return Snapshot(work, at_work(self.posting), not (self.posting.stopped or self.posting.paused))

    def books(self) -> Books:
        return Books(0, lambda submission: [])

    def _only_in_the_ledger(self, entry: Entry) -> None:
        """There is nobody to tell."""

    publish = extend = pause = resume = stop = approve = reject = bonus = _only_in_the_ledger

    def happened(self, entry: Entry) -> bool:
        return True

    def may_repeat(self, entry: Entry, now: datetime) -> bool:
        return True

    def arrival(self, query: Mapping[str, str]) -> Arrival:
        return Arrival("", "")

    def confirm(self, arrival: Arrival) -> bool:
        return True

    def handover(self, arrival: Arrival) -> None:
        return None
