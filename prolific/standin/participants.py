"""What a participant does: starting a study, completing it and returning it."""

import re

from prolific.standin.account import HOLDS_A_PLACE, Account, Study, Submission
from prolific.standin.eligibility import is_eligible


def is_id(text: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z0-9]{1,64}", text))


def history(account: Account, participant: str) -> list[Submission]:
    """The latest comes first."""
    return [row for row in reversed(account.submissions.values()) if row.participant == participant]


def current(account: Account, participant: str) -> Submission | None:
    return next((row for row in history(account, participant) if row.status == "ACTIVE"), None)


def open_to(account: Account, participant: str) -> list[Study]:
    return [
        study
        for study in account.studies.values()
        if study.status == "ACTIVE"
        and study.count(*HOLDS_A_PLACE) < study.places
        and is_eligible(account, study, participant)
    ]


def start(account: Account, participant: str, study: str = "") -> str | None:
    """The task's address. Somebody who is at work gets that task again, as nobody holds two."""
    if not is_id(participant):
        raise ValueError("A participant's id is 1 to 64 letters and digits.")
    row = current(account, participant)
    if row is None:
        chosen = next((s for s in open_to(account, participant) if study in ("", s.id)), None)
        if chosen is None:
            return None
        row = Submission(chosen, participant, account.now)
        account.submissions[row.id] = row
        chosen.submissions.append(row)
    return address(row)


def address(row: Submission) -> str:
    url: str = row.study.fields["external_study_url"]
    for name, value in (
        ("PROLIFIC_PID", row.participant),
        ("STUDY_ID", row.study.id),
        ("SESSION_ID", row.id),
    ):
        url = url.replace("{{%" + name + "%}}", value)
    return url


def complete(account: Account, participant: str, code: str) -> Submission | None:
    """Their latest submission, which stays as it is if it was over already. A wrong code is taken too."""
    row = next(iter(history(account, participant)), None)
    if row and row.status == "ACTIVE":
        row.status, row.code, row.completed_at = "AWAITING REVIEW", code or "NOCODE", account.now
    return row


def give_back(account: Account, participant: str) -> None:
    row = next(iter(history(account, participant)), None)
    if row and row.status in ("ACTIVE", "AWAITING REVIEW"):
        row.status = "RETURNED"
