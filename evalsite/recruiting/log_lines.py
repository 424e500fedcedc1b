"""What the log says of an entry of the ledger."""

from evalsite.recruiting.models import Entry, Posting


def described(entry: Entry, posting: Posting) -> str:
    parts = [
        entry.places and f"{entry.places} places",
        entry.submission and f"submission {entry.submission.remote_id}",
        entry.amount and f"{entry.amount} {posting.offer.currency} and {entry.fee} in fees",
        entry.reason,
    ]
    return f"{entry.kind.capitalize()} on {posting.service}" + "".join(f", {part}" for part in parts if part)
