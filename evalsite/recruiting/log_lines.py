"""What the log says of an entry of the ledger. It never holds a pseudonym: see `log_names`."""

import re

from evalsite.plurals import counted
from evalsite.recruiting.models import Entry, Posting

SUBMISSION = re.compile(r"[A-Z][a-z ]+ on \w+, submission ([^,]+)")
"""Matches the start of a line that is about a submission, up to the end of its id."""


def described(entry: Entry, posting: Posting) -> str:
    parts = [
        entry.places and counted(entry.places, "place"),
        entry.submission and f"submission {entry.submission.remote_id}",
        entry.amount and f"{entry.amount} {posting.offer.currency} and {entry.fee} in fees",
        entry.reason,
    ]
    return f"{entry.kind.capitalize()} on {posting.service}" + "".join(f", {part}" for part in parts if part)


def marked_as_paid(entry: Entry) -> str:
    assert entry.submission
    posting, code = entry.posting, entry.submission.remote_id
    return f"Marked as paid on {posting.service}, submission {code}, {entry.amount} {posting.offer.currency}"
