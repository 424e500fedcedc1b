"""Whose doing it is that a Prolific study is not listed: ours, Prolific's, or a person's on its site.

Prolific does not say. It pauses a study that filled and then lost a submission, and takes no pause or
stop of a full one. So the posting's notes keep `was_full`, and `lost`: how many finished submissions it had
lost when it was last seen listed or full.
"""

from typing import NamedTuple

from evalsite.recruiting.models import Entry, Posting
from evalsite.recruiting.services.base import OWN_PAUSE, Service
from marketplace.errors import Busy
from prolific import records
from prolific.client import Client

CHANGING = ("PUBLISHING", "PROCESSING")
ENDED = ("AWAITING REVIEW", "COMPLETED")
FILLING = ("AWAITING REVIEW", "APPROVED", "PARTIALLY APPROVED")
LISTED = ("ACTIVE", *CHANGING)
TRANSITIONS: dict[str, tuple[str, tuple[str, ...]]] = {
    Entry.Kind.PAUSE: ("PAUSE", LISTED),
    Entry.Kind.RESUME: ("START", ("PAUSED", *CHANGING)),
    Entry.Kind.STOP: ("STOP", (*LISTED, "PAUSED")),
}
"""Each action, and the statuses in which it is still to be done."""


class Listing(NamedTuple):
    study: records.Study
    halt: str = ""
    stopped_by_hand: bool = False

    @property
    def is_held(self) -> bool:
        return bool(self.halt) or self.stopped_by_hand


def look(service: Service, client: Client, key: str) -> tuple[Listing, list[records.Submission]]:
    """Read the study and its submissions, and keep the posting's notes up to date."""
    study, rows = client.study(key), client.submissions(key)
    if study.status != "ACTIVE" and (again := client.study(key)).status != study.status:
        # It changed meanwhile, so the submissions explain neither status.
        return Listing(again.model_copy(update={"status": "PROCESSING"}), service.posting.halt), rows
    return _judged(service, study, rows), rows


def require_steady(study: records.Study) -> None:
    if study.status in CHANGING:
        raise Busy(f"Prolific is still {study.status.lower()} the study.")


def _judged(service: Service, study: records.Study, rows: list[records.Submission]) -> Listing:
    posting = service.posting
    lacking = study.total_available_places - sum(row.status in FILLING for row in rows)
    lost = sum(
        row.status == "REJECTED" or (row.status == "RETURNED" and bool(row.completed_at)) for row in rows
    )
    if study.status == "ACTIVE":
        service.note(**{OWN_PAUSE: False}, was_full=False, lost=lost)
        return Listing(study)
    if study.status in ENDED:
        service.note(was_full=lacking <= 0, lost=lost)
        return Listing(study, posting.halt, stopped_by_hand=lacking > 0)
    if study.status != "PAUSED" or posting.halt:
        return Listing(study, posting.halt)
    if service.owns_pause or posting.remote.get("was_full"):
        service.note(**{OWN_PAUSE: True})
        return Listing(study)
    may_have_filled = lost - posting.remote.get("lost", 0) >= lacking
    return Listing(study, Posting.Halt.UNCLEAR if may_have_filled else Posting.Halt.BY_HAND)
