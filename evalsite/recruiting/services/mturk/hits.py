"""The HITs of one posting. There are several once it has grown past the rule on 10 assignments.

The posting's notes are `keep_out` (a qualification type), `type` (the HIT type), `hits` (each one's id and
token, and when we learnt of it), `until` (the end of the listing) and `expiries` (how many we have set).
"""

import hashlib
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from django.utils import timezone

from evalsite.recruiting.models import Entry, Posting
from evalsite.storage.database import writing
from marketplace.errors import Busy, Refused, Uncertain
from mturk import qualifications
from mturk.client import Client, existing_hit, is_repeat
from mturk.fees import can_grow
from mturk.questions import external_question

Json = dict[str, Any]
DAY = 86_400
LONG_AGO = 10**9
SETTLED = timedelta(minutes=30)
"""By then MTurk shows whatever it has done. The longest lag on record is seven minutes."""


def is_open(hit: Json) -> bool:
    return bool(hit["Expiration"] > timezone.now())


class Hits:
    def __init__(self, client: Client, posting: Posting) -> None:
        self.client, self.posting, self.offer = client, posting, posting.offer

    def current(self) -> list[Json]:
        """Read the HITs, oldest first, without those that were deleted."""
        hits = [self._get(note) for note in self.posting.remote.get("hits", [])]
        return [hit for hit in hits if hit["HITStatus"] != "Disposed"]

    def find_all(self) -> list[Json]:
        """Search the account for the posting's HITs after a restore, and note those that the backup lacks."""
        posting, notes = self.posting, self.posting.remote.get("hits", [])
        hits = [hit for hit in self.client.each("ListHITs", "HITs") if posting.key in hit.get("Question", "")]
        new = [
            {"id": hit["HITId"], "token": hit["RequesterAnnotation"].removeprefix("refstudy:"), "since": 0}
            for hit in sorted(hits, key=lambda hit: hit["CreationTime"])
            if all(note["id"] != hit["HITId"] for note in notes)
        ]
        # MTurk ignores an expiry that it has been given before, so those that the backup lacks are skipped.
        posting.remember(hits=[*notes, *new], expiries=posting.remote.get("expiries", 0) + 100)
        return hits

    def assignments(self, hit: Json) -> Iterator[Json]:
        return self.client.each("ListAssignmentsForHIT", "Assignments", HITId=hit["HITId"])

    def growable(self, places: int) -> Json | None:
        """Give the newest HIT, if it can take so many more."""
        return next((hit for hit in self.current()[-1:] if can_grow(hit["MaxAssignments"], places)), None)

    def keep_out(self, submitters: Iterable[str]) -> None:
        if "keep_out" not in self.posting.remote:
            # Workers can read the name, so it gives away neither the study nor its address.
            name = "Refstudy " + hashlib.sha256(self.posting.key.encode()).hexdigest()[:16]
            about = "You have taken part in this study or a related one. This is no mark against you."
            self.posting.remember(keep_out=qualifications.ensure_type(self.client, name, about))
        workers = {*submitters, *self.posting.earlier_workers()}
        qualifications.grant(self.client, self.posting.remote["keep_out"], workers)

    def create(self, entry: Entry) -> None:
        hit_type, lifetime = self._type(), self._until() - int(timezone.now().timestamp())
        entry.remember(annotation=f"refstudy:{entry.token}")
        try:
            made = self.client.call(
                "CreateHITWithHITType",
                HITTypeId=hit_type,
                MaxAssignments=entry.places,
                LifetimeInSeconds=lifetime,
                Question=external_question(self.posting.task_url),
                RequesterAnnotation=entry.detail["annotation"],
                UniqueRequestToken=entry.token,
            )["HIT"]["HITId"]
        except Refused as error:
            if not is_repeat(error):
                raise
            if not (made := existing_hit(error)):
                raise Uncertain("MTurk has made the HIT, but does not list it yet.") from None
        self._note(entry, made)

    def add(self, entry: Entry) -> None:
        """Add places. The first attempt chooses a larger HIT or a further one, and the rest keep to that."""
        if entry.detail.get("places") != entry.places:  # A failed entry may be planned anew, for fewer.
            hit = self.growable(entry.places) or {}
            total = hit.get("MaxAssignments", 0) + entry.places
            entry.remember(places=entry.places, grow=hit.get("HITId"), total=total)
        if not entry.detail["grow"]:
            self.create(entry)
            return
        try:
            self.client.call(
                "CreateAdditionalAssignmentsForHIT",
                HITId=entry.detail["grow"],
                NumberOfAdditionalAssignments=entry.places,
                UniqueRequestToken=entry.token,
            )
        except Refused as error:
            if not is_repeat(error):
                raise

    def were_added(self, entry: Entry) -> bool:
        if entry.detail.get("grow"):
            hit = self.client.call("GetHIT", HITId=entry.detail["grow"])["HIT"]
            return bool(hit["MaxAssignments"] >= entry.detail["total"])
        if any(note["token"] == entry.token for note in self.posting.remote.get("hits", [])):
            return True
        if "annotation" in entry.detail:
            for hit in self.client.each("ListHITs", "HITs"):
                if hit.get("RequesterAnnotation") == entry.detail["annotation"]:
                    self._note(entry, hit["HITId"])
                    return True
        return False

    def expire(self) -> None:
        for hit in filter(is_open, self.current()):
            self._set_expiry(hit, LONG_AGO)

    def reopen(self) -> None:
        hits = self.current()
        self.keep_out(row["WorkerId"] for hit in hits for row in self.assignments(hit))
        until = self._until()
        for hit in hits:
            if hit["Expiration"].timestamp() < until - 3600 or not is_open(hit):
                self._set_expiry(hit, until)

    def _until(self) -> int:
        """Give the listing's end, which lasts through pauses and is renewed when under two hours off."""
        now = int(timezone.now().timestamp())
        if self.posting.remote.get("until", 0) < now + 7200:
            self.posting.remember(until=now + self.offer.days * DAY)
        return int(self.posting.remote["until"])

    def _set_expiry(self, hit: Json, about: int) -> None:
        """Set when a HIT ends, never to the same time twice: MTurk would ignore that as a repeat."""
        count = self.posting.remote.get("expiries", 0) + 1
        self.posting.remember(expiries=count)
        when = datetime.fromtimestamp(about - count, UTC)
        self.client.call("UpdateExpirationForHIT", HITId=hit["HITId"], ExpireAt=when)

    def _type(self) -> str:
        if "type" not in self.posting.remote:
            offer = self.offer
            made = self.client.call(
                "CreateHITType",
                Title=offer.title,
                Description=offer.description,
                Keywords="research, images, language",
                Reward=f"{offer.reward:.2f}",
                AssignmentDurationInSeconds=60 * offer.minutes_allowed,
                AutoApprovalDelayInSeconds=(7 if offer.review == "auto" else 30) * DAY,
                QualificationRequirements=qualifications.requirements(
                    self.posting.remote["keep_out"],
                    offer.countries,
                    offer.min_approval_rate,
                    offer.min_approved,
                ),
            )
            self.posting.remember(type=made["HITTypeId"])
        return str(self.posting.remote["type"])

    def _note(self, entry: Entry, hit: str) -> None:
        with writing():
            self.posting.remember()  # Locks and rereads the notes, to which another process may have added.
            known = self.posting.remote.get("hits", [])
            if all(note["id"] != hit for note in known):
                new = {"id": hit, "token": entry.token, "since": timezone.now().timestamp()}
                self.posting.remember(hits=[*known, new])

    def _get(self, note: Json) -> Json:
        try:
            return dict(self.client.call("GetHIT", HITId=note["id"])["HIT"])
        except Refused as error:
            is_new = timezone.now().timestamp() < note["since"] + SETTLED.total_seconds()
            if error.code == "HITDoesNotExist" and is_new:
                raise Busy("MTurk does not show the new HIT yet.") from None
            raise
