"""Pricing decisions on submissions: rewards, bonuses and rejections."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from django.db.models import QuerySet

from evalsite.audit.log import current_actor
from evalsite.console.running.confirming import Deal
from evalsite.console.running.offers import REHEARSAL, money
from evalsite.errors import InputError
from evalsite.recruiting import review, wages
from evalsite.recruiting.models import Entry, Submission
from evalsite.recruiting.services import service_of
from evalsite.recruiting.subjects import Subject
from evalsite.recruiting.visits import LAPSED
from evalsite.wording import counted
from marketplace.money import from_cents

Payment = tuple[Submission, Decimal, Decimal]
"""For whom, the amount and the fee."""

AT_ONCE = 500
"""Payments are written in one transaction, and workers' answers wait for it."""


def approve(subject: Subject, who: QuerySet[Submission], everyone: bool) -> Deal:
    submissions = review.submissions_of(subject.name)
    unpaid = who.exclude(status=Submission.Status.WORKING).exclude(
        pk__in=review.paid(submissions).values("pk")
    )
    due = review.undecided(submissions) if everyone else unpaid
    if not (chosen := list(due[:AT_ONCE])):
        raise InputError("None of them can be approved: they are paid already, or still at work.")
    # A service keeps its fee rate, so approving neither asks again nor gets another.
    services = {each.pk: service_of(each) for each in subject.postings.all()}
    payments = [
        (
            each,
            reward := each.posting.reward,
            services[each.posting_id].bonus_fee(reward)
            if each.status in LAPSED
            else from_cents(each.fee_cents),
        )
        for each in chosen
    ]
    cautions = {
        "Left out, as they are paid already or still at work": 0 if everyone else len(who) - due.count(),
        "Among them, rejected earlier": sum(each.status == Submission.Status.REJECTED for each in chosen),
        "Among them, excluded or unfinished": sum(bool(review.doubt_about(each)) for each in chosen),
    }
    return _of_payments(
        payments,
        button="Approve and pay",
        warnings=[f"{what}: {count:,}." for what, count in cautions.items() if count]
        + _on_the_rest(due.count()),
        carry_out=lambda: review.approve_all(chosen, current_actor(), services),
        done=f"Approved {counted(len(chosen), 'submission')}.",
    )


def bonus(subject: Subject, who: QuerySet[Submission], everyone: bool, amount: Decimal, reason: str) -> Deal:
    chosen = review.paid(review.submissions_of(subject.name)) if everyone else who
    return _of_bonuses([(each, amount) for each in chosen], reason)


def top_up(subject: Subject, wage: Decimal) -> Deal:
    return _of_bonuses(wages.top_ups(review.submissions_of(subject.name), wage), wages.top_up_reason(wage))


def _of_bonuses(amounts: list[tuple[Submission, Decimal]], reason: str) -> Deal:
    if not (due := review.price_bonuses(amounts, reason)):
        raise InputError("Nobody is due this bonus, or all have had it.")
    had, bonuses = len(amounts) - len(due), due[:AT_ONCE]
    return _of_payments(
        bonuses,
        reason,
        button="Pay the bonuses",
        warnings=[f"Left out, as they have had this bonus: {had:,}."] * bool(had) + _on_the_rest(len(due)),
        carry_out=lambda: review.grant(bonuses, reason, current_actor()),
        done=f"Granted a bonus to {counted(len(bonuses), 'worker')}.",
    )


def _on_the_rest(due: int) -> list[str]:
    rest = f"This pays the first {AT_ONCE:,} of {due:,}. Repeat it for the rest; nobody is paid twice."
    return [rest] if due > AT_ONCE else []


def _of_payments(payments: Sequence[Payment], reason: str = "", **more: Any) -> Deal:
    by_currency: dict[str, list[Payment]] = defaultdict(list)
    for payment in payments:
        by_currency[payment[0].posting.offer.currency].append(payment)
    lines, totals = [], []
    for group in by_currency.values():
        posting = group[0][0].posting
        amount, fee = sum((each[1] for each in group), Decimal()), sum((each[2] for each in group), Decimal())
        lines += [(f"To {counted(len(group), 'worker')}", money(amount, posting))]
        lines += [("Fees, at most", money(fee, posting))]
        totals.append(money(amount + fee, posting))
    chosen = [each[0] for each in payments]
    return Deal(
        lines=lines,
        total=" and ".join(totals),
        facts=[("For", _names(chosen)), *([("Reason", reason)] if reason else [])],
        terms=[reason, [(each.pk, amount, fee) for each, amount, fee in payments]],
        notes=[REHEARSAL] if all(each.posting.is_rehearsal for each in chosen) else [],
        **more,
    )


def _names(submissions: Sequence[Submission]) -> str:
    return ", ".join(review.name_of(each) or each.remote_id for each in submissions)


def reject(subject: Subject, who: QuerySet[Submission], everyone: bool, reason: str) -> Deal:
    if len(who) != 1:
        raise InputError("Reject one submission at a time, each with its own reason.")
    [submission], reason = who, reason.replace("\r\n", "\n")
    service_of(submission.posting).check_rejection(reason)
    return Deal(
        lines=[("Reward that is withheld", money(submission.posting.reward, submission.posting))],
        facts=[("Worker", _names([submission])), ("Reason", reason)],
        button="Reject",
        terms=[submission.pk, reason],
        warnings=["This leaves the worker unpaid, and harms their record."],
        carry_out=lambda: review.reject(submission, reason, current_actor()),
        done="Rejected. Their answers still count, unless you exclude them on the Workers tab.",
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
            *([("Submission", entry.submission.remote_id)] if entry.submission else []),
        ],
        button="It was not done: send it again",
        terms=[entry.pk, entry.attempt],
        warnings=["If it was done after all, this pays twice. Look for it on the service's own site first."],
        carry_out=lambda: review.resend(posting, entry.key, current_actor()),
        done="It is sent again, unless the service now shows it.",
        asks_the_service=True,
    )
