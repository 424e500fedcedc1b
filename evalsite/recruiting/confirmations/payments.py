"""Pricing rewards and bonuses, and marking as paid what a researcher pays by hand."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from django.db.models import QuerySet

from evalsite.audit.log import current_actor
from evalsite.backups.payment_hold import require_reconciled
from evalsite.crowd.models import Subject
from evalsite.errors import InputError
from evalsite.plurals import counted
from evalsite.recruiting import owed, review, wages
from evalsite.recruiting.confirmations import approvals
from evalsite.recruiting.confirmations.base import (
    REHEARSAL,
    Deal,
    NothingDue,
    money,
    named_apart,
    names,
    refusal_from,
)
from evalsite.recruiting.models import Entry, Submission
from evalsite.recruiting.review import Payment
from evalsite.recruiting.services import service_of

BY_HAND = "No money moves through a link. The ledger lists this as owed, until you mark it as paid."


def approve(subject: Subject, who: QuerySet[Submission], everyone: bool, at_once: int | None = None) -> Deal:
    """Price the rewards of those chosen, or of all who await a decision, up to `at_once` of them."""
    # A service keeps its fee rate, so approving neither asks again nor gets another.
    services = {each.pk: service_of(each) for each in subject.postings.all()}
    wanted = review.undecided(review.submissions_of(subject.name)) if everyone else who
    for key in set(wanted.values_list("posting", flat=True)):
        require_reconciled(key)
    due, left_out = approvals.sort_out(wanted, are_picked=not everyone)
    chosen = due[:at_once]
    payments = [review.reward_for(each, services[each.posting_id]) for each in chosen]
    return _of_payments(
        payments,
        button="Approve"
        if all(map(owed.is_paid_by_hand, (each.posting for each in chosen)))
        else "Approve and pay",
        warnings=left_out + approvals.cautions(chosen) + _on_the_rest(len(chosen), len(due)),
        carry_out=lambda: review.approve_all(payments, current_actor()),
        done=f"Approved {counted(len(chosen), 'submission')}.",
    )


def bonus(
    subject: Subject,
    who: QuerySet[Submission],
    everyone: bool,
    amount: Decimal,
    reason: str,
    at_once: int | None = None,
) -> Deal:
    chosen = review.paid(review.submissions_of(subject.name)) if everyone else who
    return _of_bonuses(subject, [(each, amount) for each in chosen], reason, at_once)


def top_up(subject: Subject, wage: Decimal, at_once: int | None = None) -> Deal:
    amounts = wages.top_ups(review.submissions_of(subject.name), wage)
    reason = f"To bring your pay up to {wage} an hour. Thank you for your time."
    return _of_bonuses(subject, amounts, reason, at_once)


def _of_bonuses(
    subject: Subject, amounts: list[tuple[Submission, Decimal]], reason: str, at_once: int | None
) -> Deal:
    if not (due := review.price_bonuses(amounts, reason)):
        raise NothingDue("Nobody is due this bonus, or all have had it.")
    bonuses, are_due = due[:at_once], {each.submission.pk for each in due}
    rewarded = set(review.paid(review.submissions_of(subject.name)).values_list("pk", flat=True))
    groups: dict[str, list[Submission]] = defaultdict(list)
    groups["Left out, as they have had this bonus"] = [each for each, _ in amounts if each.pk not in are_due]
    for each, *_ in bonuses:
        if each.pk not in rewarded:
            groups[f"Among them, {each.get_status_display().lower()} and with no reward"].append(each)
    return _of_payments(
        bonuses,
        reason,
        button="Pay the bonuses",
        warnings=named_apart(groups) + _on_the_rest(len(bonuses), len(due)),
        carry_out=lambda: review.grant(bonuses, reason, current_actor()),
        done=f"Granted a bonus to {counted(len(bonuses), 'worker')}.",
    )


def _on_the_rest(taken: int, due: int) -> list[str]:
    rest = f"This covers the first {taken:,} of {due:,}. Repeat it for the rest; nobody is paid twice."
    return [rest] if due > taken else []


def _of_payments(payments: Sequence[Payment], reason: str = "", **more: Any) -> Deal:
    lines, totals, chosen = [], [], [each.submission for each in payments]
    for group in _by_currency(payments):
        posting = group[0].submission.posting
        amount, fee = _sum_of(group), sum((each.fee for each in group), Decimal())
        lines += [(f"To {counted(len(group), 'worker')}", money(amount, posting))]
        lines += [("Fees, at most", money(fee, posting))]
        totals.append(money(amount + fee, posting))
    notes = {
        REHEARSAL: all(each.posting.is_rehearsal for each in chosen),
        BY_HAND: any(owed.is_paid_by_hand(each.posting) for each in chosen),
    }
    return Deal(
        lines=lines,
        total=" and ".join(totals),
        facts=[("For", names(chosen)), *([("Reason", reason)] if reason else [])],
        terms=[reason, [(each.pk, amount, fee) for each, amount, fee in payments]],
        notes=[note for note, applies in notes.items() if applies],
        refusal=refusal_from(lambda: review.require_affordable(payments, are_rewards=not reason)),
        **more,
    )


def _by_currency(payments: Sequence[Payment]) -> list[list[Payment]]:
    groups: dict[str, list[Payment]] = defaultdict(list)
    for payment in payments:
        groups[payment.submission.posting.offer.currency].append(payment)
    return list(groups.values())


def _sum_of(payments: Sequence[Payment]) -> Decimal:
    return sum((each.amount for each in payments), Decimal())


def mark_paid(
    subject: Subject, who: QuerySet[Submission], everyone: bool, at_once: int | None = None
) -> Deal:
    """List what is owed to each completion code, since that is what the researcher has paid by."""
    chosen = review.submissions_of(subject.name) if everyone else who
    unmarked: dict[int | None, list[Entry]] = defaultdict(list)
    for entry in owed.unmarked(subject).filter(submission__in=chosen):
        unmarked[entry.submission_id].append(entry)
    if not (due := [each for each in chosen if each.pk in unmarked]):
        raise NothingDue("Nothing is owed to anybody." if everyone else "Nothing is owed to any of them.")
    taken = due[:at_once]
    entries = [entry for each in taken for entry in unmarked[each.pk]]
    debts = [
        Payment(each, sum((e.amount for e in unmarked[each.pk]), Decimal()), Decimal()) for each in taken
    ]
    groups = {
        "Left out, as nothing is owed to them": [each for each in who if each.pk not in unmarked],
        "Among them, with payments from before Refstudy recorded them": [
            each for each in taken if not all(entry.owed for entry in unmarked[each.pk])
        ],
    }
    return Deal(
        lines=[(review.label_of(each), money(amount, each.posting)) for each, amount, _ in debts],
        total=" and ".join(
            money(_sum_of(group), group[0].submission.posting) for group in _by_currency(debts)
        ),
        button="Mark as paid",
        terms=[entry.pk for entry in entries],
        notes=["This moves no money, and cannot be undone. Go on only if you have paid every line."],
        warnings=named_apart(groups) + _on_the_rest(len(taken), len(due)),
        carry_out=lambda: owed.mark_paid(entries, current_actor()),
        done=f"Marked {counted(len(taken), 'worker')} as paid.",
    )


def resend(subject: Subject, entry: Entry) -> Deal:
    if entry.state != Entry.State.UNCERTAIN:
        raise InputError(f"That entry is {entry.state}, so there is nothing to send again.")
    posting = entry.posting
    return Deal(
        lines=[(entry.kind.capitalize(), money(entry.amount, posting)), ("Fees", money(entry.fee, posting))],
        total=money(entry.amount + entry.fee, posting),
        facts=[
            ("Entry", entry.key),
            *([("For", review.label_of(entry.submission))] if entry.submission else []),
        ],
        button="It was not done: send it again",
        terms=[entry.pk, entry.attempt],
        warnings=["If it was done after all, this pays twice. Look for it on the service's own site first."],
        refusal=refusal_from(lambda: review.require_settled(entry)),
        carry_out=lambda: review.resend(posting, entry.key, current_actor()),
        done="It is sent again, unless the service now shows it.",
        asks_the_service=True,
    )
