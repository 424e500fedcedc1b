"""Paying a bonus on Prolific exactly once.

Prolific pays a bonus again each time it is asked, gives it no id, and shows it only minutes later.
So an entry notes `before`, the bonuses of its amount that are not its own, and `asked`, which is true from
just before the paying call unless that call certainly did nothing.
"""

from decimal import Decimal
from math import ceil

from evalsite.recruiting.models import Entry, Submission
from evalsite.storage.database import writing
from marketplace.errors import Busy, Refused
from marketplace.money import from_cents
from prolific.client import Client


def pay(client: Client, study: str, entry: Entry) -> None:
    assert entry.submission
    shown, asked = _shown(client, entry), may_have_been_paid(entry)
    before = _not_its_own(entry) if asked else max(shown, _owed_already(entry))
    if shown > before:
        return
    batch = client.prepare_bonus(study, entry.submission.remote_id, entry.amount_cents)
    if batch.amount != entry.amount_cents:
        raise Refused(f"Prolific would pay {batch.amount / 100:.2f}, not {entry.amount}. Nothing was paid.")
    fee = ceil(batch.total_amount - batch.amount)
    if fee > entry.fee_cents:
        raise Refused(
            f"Prolific's fee of {from_cents(fee)} is above the {entry.fee} set aside. Nothing was paid."
        )
    with writing():
        entry.fee_cents = fee
        entry.save(update_fields=["fee_cents"])
        entry.remember(batch=batch.id, before=before, asked=True)
    try:
        client.pay_bonus(batch.id)
    except (Busy, Refused):
        entry.remember(asked=asked)
        raise


def may_have_been_paid(entry: Entry) -> bool:
    return bool(entry.detail.get("asked"))


def has_shown_up(client: Client, entry: Entry) -> bool:
    return may_have_been_paid(entry) and _shown(client, entry) > _not_its_own(entry)


def paid_for(client: Client, submission: Submission) -> list[Decimal]:
    return [from_cents(round(cents)) for cents in client.submission(submission.remote_id).bonus_payments]


def _not_its_own(entry: Entry) -> int:
    """Count the other bonuses of its amount. More may have been paid, if it failed and was planned anew."""
    return max(int(entry.detail["before"]), _owed_already(entry))


def _shown(client: Client, entry: Entry) -> int:
    assert entry.submission
    return paid_for(client, entry.submission).count(entry.amount)


def _owed_already(entry: Entry) -> int:
    """Count what will show once our earlier bonuses have arrived, so that none passes for this one."""
    earlier = Entry.objects.filter(
        submission=entry.submission, kind=entry.kind, amount_cents=entry.amount_cents, state=Entry.State.DONE
    ).exclude(pk=entry.pk)
    return max([len(earlier), *(done.detail.get("before", 0) + 1 for done in earlier)])
