"""Prolific's API. Money is in cents or pence. Calls raise `marketplace.errors`."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeVar
from urllib.parse import quote

from pydantic import BaseModel, ValidationError

from marketplace.errors import Refused, Uncertain
from marketplace.money import from_cents
from prolific import records
from prolific.transport import send

PAGE_SIZE = 100

Record = TypeVar("Record", bound=BaseModel)


@dataclass(frozen=True)
class Client:
    endpoint: str
    timeout: float = 20
    patient: bool = True
    """Whether to wait and try again when throttled."""

    def workspaces(self) -> list[records.Named]:
        return self._pages(records.Named, "workspaces", by_offset=True)

    def projects(self, workspace: str) -> list[records.Named]:
        return self._pages(records.Named, "workspaces", workspace, "projects", by_offset=True)

    def project(self, project: str) -> records.Project:
        return _read(records.Project, self._call("GET", "projects", project))

    def balance(self, workspace: str) -> records.Balance:
        return _read(records.Balance, self._call("GET", "workspaces", workspace, "balance"))

    def filters(self) -> list[records.Filter]:
        return _rows(records.Filter, self._call("GET", "filters"))

    def create_draft(self, fields: Mapping[str, object]) -> records.Study:
        return _read(records.Study, self._call("POST", "studies", body=fields))

    def delete_draft(self, study: str) -> None:
        self._call("DELETE", "studies", study)

    def studies(self, project: str) -> list[records.ListedStudy]:
        return self._pages(records.ListedStudy, "projects", project, "studies", ordering="-date_created")

    def study(self, study: str) -> records.Study:
        return _read(records.Study, self._call("GET", "studies", study))

    def transition(self, study: str, action: str) -> None:
        self._call("POST", "studies", study, "transition", body={"action": action})

    def set_places(self, study: str, total: int) -> None:
        self._call("PATCH", "studies", study, body={"total_available_places": total})

    def submissions(self, study: str) -> list[records.Submission]:
        return self._pages(records.Submission, "submissions", study=study, ordering="started_at")

    def latest_submissions(self, study: str) -> list[records.Submission]:
        """One page of them."""
        query = {"study": study, "ordering": "-started_at", "page_size": PAGE_SIZE}
        return _rows(records.Submission, self._call("GET", "submissions", body=None, **query))

    def submission(self, submission: str) -> records.SubmissionDetail:
        return _read(records.SubmissionDetail, self._call("GET", "submissions", submission))

    def approve(self, submission: str) -> None:
        self._call("POST", "submissions", submission, "transition", body={"action": "APPROVE"})

    def reject(self, submission: str, message: str) -> None:
        body = {"action": "REJECT", "message": message, "rejection_category": "OTHER"}
        self._call("POST", "submissions", submission, "transition", body=body)

    def prepare_bonus(self, study: str, submission: str, cents: int) -> records.BonusBatch:
        """Pays nothing yet. This is the one call in which Prolific reads an amount as dollars or pounds."""
        body = {"study_id": study, "csv_bonuses": f"{submission},{from_cents(cents)}"}
        return _read(records.BonusBatch, self._call("POST", "submissions", "bonus-payments", body=body))

    def pay_bonus(self, batch: str) -> None:
        """Each call pays again, and the payment shows only minutes later."""
        self._call("POST", "bulk-bonus-payments", batch, "pay")

    def _call(self, method: str, *parts: str, body: object = None, **query: Any) -> Any:
        path = "".join(quote(part, safe="") + "/" for part in parts)
        return send(self.endpoint, method, path, body, query, self.timeout, self.patient)

    def _pages(self, kind: type[Record], *parts: str, by_offset: bool = False, **query: Any) -> list[Record]:
        """Some lists are paged `by_offset`. Which ones is not documented, so those are asked in both ways."""
        found: dict[str, Record] = {}
        for page in count(1):
            query |= {"limit": PAGE_SIZE, "offset": len(found)} if by_offset else {}
            try:
                reply = self._call("GET", *parts, page=page, page_size=PAGE_SIZE, **query)
            except Refused as error:
                if page > 1 and error.code == "404":
                    break
                raise
            rows, before = _rows(kind, reply), len(found)
            found.update(zip((row["id"] for row in reply["results"]), rows, strict=True))
            # The links are undocumented. Without them, go on until a page is missing or adds nothing.
            following = (reply.get("_links") or {}).get("next")
            if len(found) == before or (following and not following.get("href")):
                break
        return list(found.values())


def _read(kind: type[Record], content: object) -> Record:
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        fields = ", ".join(str(problem["loc"][0]) for problem in error.errors() if problem["loc"])
        raise Uncertain(f"Cannot read {fields or 'anything'} in Prolific's reply.") from None


def _rows(kind: type[Record], content: object) -> list[Record]:
    if not isinstance(content, dict) or not isinstance(content.get("results"), list):
        raise Uncertain("Cannot read results in Prolific's reply.")
    return [_read(kind, row) for row in content["results"]]
