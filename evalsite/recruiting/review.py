"""Deciding on work, and bonuses. Only a person rejects, and only with a reason."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from analysis.messages import Remedy
from evalsite.backups.payment_hold import require_reconciled
from evalsite.crowd.subjects import find
from evalsite.errors import InputError
from evalsite.recruiting import budget, ledger, owed, refusals, subjects, visits
from evalsite.recruiting.models import Entry, Posting, Submission
from evalsite.recruiting.services import service_of
from evalsite.recruiting.services.base import Service
from evalsite.recruiting.visits import LAPSED
from evalsite.storage.database import writing
from marketplace.money import ZERO, from_cents, to_cents

Kind, Status = Entry.Kind, Submission.Status

MAKING_UP = "Your submission to our study could not be approved in the usual way, so this is its reward."
"""It must be true for whoever gets it, who may have finished, given up or found no work."""
SECOND_THOUGHTS = timedelta(days=1)
"""Time for lapsed work to be approved on the service's own site, which a bonus would double."""


class Payment(NamedTuple):
    submission: Submission
    amount: Decimal
    fee: Decimal


def submissions_of(name: str) -> QuerySet[Submission]:
    theirs = Submission.objects.filter(posting__in=find(name).postings.all())
    return (
        theirs.select_related("visit__participant", "visit__player")
        .prefetch_related("posting")
        .order_by("id")
    )


def find_submissions(name: str, wanted: Iterable[str]) -> list[Submission]:
    """Find each by our name for the worker, or the service's id of the worker or of the submission."""
    known, found = list(submissions_of(name)), {}
    for who in wanted:
        theirs = [each for each in known if who and who in (each.remote_id, each.worker_id, name_of(each))]
        if len(theirs) != 1:
            cause = f"There is no submission of {who!r}" if not theirs else f"{who!r} has several submissions"
            raise InputError(f"{cause} in {name!r}.", Remedy(" Give an id from `recruit workers`."))
        found[theirs[0].pk] = theirs[0]
    return list(found.values())


def name_of(submission: Submission) -> str:
    member = submission.visit and submission.visit.member
    return subjects.name_of(member) if member else ""


def label_of(submission: Submission) -> str:
    """Give the pseudonym with the service's id. Never store this: a withdrawal must be able to part them."""
    return f"{name} ({submission.remote_id})" if (name := name_of(submission)) else submission.remote_id


def undecided(submissions: QuerySet[Submission]) -> QuerySet[Submission]:
    """Keep the work that was handed in, and finished work that the service let lapse and nobody declined."""
    due = Q(status=Status.SUBMITTED) | Q(status__in=LAPSED, visit__finished_at__isnull=False, declined=False)
    decisions = Entry.objects.filter(
        Q(key__startswith="pay:") | Q(kind=Kind.REJECT), submission__isnull=False
    )
    return submissions.filter(due).exclude(
        pk__in=decisions.exclude(state=Entry.State.FAILED).values("submission")
    )


def paid(submissions: QuerySet[Submission]) -> QuerySet[Submission]:
    entries = Entry.objects.filter(key__startswith="pay:").exclude(state=Entry.State.FAILED)
    return submissions.filter(pk__in=entries.values("submission"))


def doubt_about(submission: Submission) -> str | None:
    """Say why a person should look before it is paid, if there is a reason."""
    if submission.declined and submission.status == Status.SUBMITTED:
        return "declined before it was submitted"
    return visits.doubt_about_pay(submission.visit) if submission.visit else "never came to the task"


def paid_both_ways(posting: Posting) -> str | None:
    revived = Q(submission__status__in=[Status.SUBMITTED, Status.APPROVED])
    made_up = budget.standing(posting).filter(revived, key__startswith="pay:", kind=Kind.BONUS)
    ids = ", ".join(made_up.values_list("submission__remote_id", flat=True))
    return f"The reward was made up by a bonus, and the service now pays it too: {ids}." if ids else None


def reward_for(submission: Submission, service: Service) -> Payment:
    """Price the reward, which may ask the service for its fee."""
    require_handed_in(submission)
    reward = submission.posting.reward
    fee = service.bonus_fee(reward) if submission.status in LAPSED else from_cents(submission.fee_cents)
    return Payment(submission, reward, fee)


def require_handed_in(submission: Submission) -> None:
    if submission.status == Status.WORKING:
        raise InputError(f"{label_of(submission)} has not been handed in yet.")


def approve_all(rewards: Sequence[Payment], actor: str) -> list[Entry]:
    """Pay all of them, or none if the budget does not cover all or any has been refused for good."""
    with writing():
        for posting in _postings_of(each.submission for each in rewards):
            budget.locked(posting)
        chosen = Submission.objects.filter(pk__in=[each.submission.pk for each in rewards])
        if barred := refusals.declined(chosen).first() or refusals.rejected_for_good(chosen).first():
            raise InputError(f"{barred.remote_id} has been declined or rejected, and that is final.")
        return _plan_all([_reward_terms(each) for each in rewards], actor)


def _reward_terms(reward: Payment) -> dict[str, Any]:
    """Describe a reward's entry. However it is paid, the key is the same, so it is paid once."""
    is_lapsed = reward.submission.status in LAPSED
    how = {"kind": Kind.BONUS, "reason": MAKING_UP} if is_lapsed else {"kind": Kind.APPROVE}
    return reward._asdict() | how | {"key": f"pay:{reward.submission.pk}"}


def _postings_of(submissions: Iterable[Submission]) -> list[Posting]:
    """List their postings in the one order in which postings are locked."""
    return sorted({each.posting for each in submissions}, key=lambda posting: posting.pk)


def _plan_all(payments: list[dict[str, Any]], actor: str) -> list[Entry]:
    entries = []
    with writing():
        for posting in _postings_of(terms["submission"] for terms in payments):
            theirs = [terms for terms in payments if terms["submission"].posting_id == posting.pk]
            by_hand = owed.is_paid_by_hand(posting)
            with ledger.within_budget(posting) as locked:
                entries += [ledger.note(locked, actor=actor, owed=by_hand, **terms) for terms in theirs]
    return [entry for entry in entries if entry]


def require_affordable(payments: Sequence[Payment], are_rewards: bool) -> None:
    """Raise whatever paying these would, by writing them to the ledger on trial and taking that back."""
    with writing():
        for posting in _postings_of(each.submission for each in payments):
            require_reconciled(posting.pk)
            with ledger.within_budget(posting):
                Entry.objects.bulk_create(
                    _on_trial(each, _reward_terms(each)["kind"] if are_rewards else Kind.BONUS)
                    for each in payments
                    if each.submission.posting_id == posting.pk
                )
        transaction.set_rollback(True)


def _on_trial(payment: Payment, kind: str) -> Entry:
    work = payment.submission
    sums = {"amount_cents": to_cents(payment.amount), "fee_cents": to_cents(payment.fee)}
    return Entry(posting=work.posting, key=f"trial:{work.pk}", kind=kind, submission=work, **sums)


def approve_finished(service: Service) -> str | None:
    """Approve the finished work that raises no doubt. Returns what the budget does not allow."""
    waiting, unpaid = undecided(service.posting.submissions.all()), 0
    for submission in waiting.select_related("visit__participant", "visit__player").order_by("id"):
        try:
            if doubt_about(submission) is None:
                _approve_unless_refused(submission, service)
        except budget.OverBudget:
            unpaid += 1
    return f"Finished but unpaid, as the budget does not cover it: {unpaid}." if unpaid else None


def _approve_unless_refused(submission: Submission, service: Service) -> None:
    finished = submission.visit and submission.visit.finished_at
    if submission.status in LAPSED and not (finished and timezone.now() > finished + SECOND_THOUGHTS):
        return
    reward = reward_for(submission, service)
    with writing():
        # A person may have decided since the list was read.
        refusals_of_it = [f"reject:{submission.pk}", f"decline:{submission.pk}"]
        if not budget.standing(budget.locked(service.posting)).filter(key__in=refusals_of_it).exists():
            _plan_all([_reward_terms(reward)], "sync")


def require_rejectable(submission: Submission, reason: str) -> None:
    if not reason.strip():
        raise InputError("A rejection needs a reason, which the worker will read.")
    if budget.standing(submission.posting).filter(key=f"pay:{submission.pk}").exists():
        raise InputError(f"{submission.remote_id} has been approved, and that cannot be undone.")
    if submission.status not in (Status.SUBMITTED, Status.REJECTED):
        instead = " Decline it instead." * (submission.status in LAPSED)
        raise InputError(f"{submission.remote_id} is {submission.status}, so it cannot be rejected.{instead}")
    service_of(submission.posting).check_rejection(reason.strip())


def reject(submission: Submission, reason: str, actor: str) -> Entry | None:
    with writing():
        posting = budget.locked(submission.posting)
        require_rejectable(submission, reason)
        key = f"reject:{submission.pk}"
        return ledger.plan(posting, key, Kind.REJECT, actor, submission=submission, reason=reason.strip())


def declinable(submissions: QuerySet[Submission]) -> QuerySet[Submission]:
    return submissions.filter(status__in=LAPSED, declined=False).exclude(
        pk__in=paid(submissions).values("pk")
    )


def decline(submissions: Iterable[Submission], actor: str) -> None:
    """Settle that this returned or timed-out work earns no reward. The service pays none, and is not told."""
    with writing():
        for each in sorted(submissions, key=lambda each: each.posting_id):
            posting, row = budget.locked(each.posting), Submission.objects.filter(pk=each.pk)
            if not declinable(row).exists():
                raise InputError(f"{each.remote_id} has been decided meanwhile, so nothing was declined.")
            row.update(declined=True)
            done = {"state": Entry.State.DONE, "done_at": timezone.now(), "submission": each}
            ledger.note(posting, f"decline:{each.pk}", Kind.DECLINE, actor, ZERO, ZERO, **done)


def price_bonuses(amounts: Iterable[tuple[Submission, Decimal]], reason: str) -> list[Payment]:
    """Price the bonuses that the ledger lacks: the same amount for the same reason is paid once."""
    if not reason.strip() or len(reason) > 1000 or not reason.isprintable():
        raise InputError("A bonus needs a reason of one line, which the worker may read.")
    services: dict[int, Service] = {}
    had: dict[int, set[str]] = {}
    bonuses = []
    for submission, amount in amounts:
        if amount <= 0:
            raise InputError("A bonus must be more than 0.")
        posting = submission.posting
        if posting.pk not in had:
            had[posting.pk] = set(budget.standing(posting).values_list("key", flat=True))
        if not had[posting.pk] & {_bonus_key(submission, amount, reason), found_key(submission, amount)}:
            service = services[posting.pk] = services.get(posting.pk) or service_of(posting)
            bonuses.append(Payment(submission, amount, service.bonus_fee(amount)))
    return bonuses


def _bonus_key(submission: Submission, amount: Decimal, reason: str) -> str:
    return f"bonus:{submission.pk}:{amount:.2f}:{hashlib.sha256(reason.strip().encode()).hexdigest()[:12]}"


def found_key(submission: Submission, amount: Decimal) -> str:
    """Name a bonus that a restored ledger lacked. With no known reason, it stands for any of its amount."""
    return f"bonus:{submission.pk}:{amount:.2f}:found"


def grant(bonuses: Iterable[Payment], reason: str, actor: str) -> list[Entry]:
    """Write all these bonuses to the ledger, or none if the budget does not cover all."""
    shared = {"kind": Kind.BONUS, "reason": reason.strip()}
    payments = [
        shared | each._asdict() | {"key": _bonus_key(each.submission, each.amount, reason)}
        for each in bonuses
    ]
    return _plan_all(payments, actor)


def require_settled(entry: Entry) -> None:
    if entry.sent_at and timezone.now() < entry.sent_at + ledger.SETTLING:
        raise InputError("It was sent less than an hour ago, and may yet show up. Try again later.")


def resend(posting: Posting, key: str, actor: str) -> None:
    """Repeat an entry that cannot be repeated safely, once a person has seen that it was not done."""
    entry = posting.entries.filter(key=key, state=Entry.State.UNCERTAIN).first()
    if entry is None or entry.sent_at is None:
        where = Remedy("`recruit ledger`", "The ledger")
        raise InputError(f"No entry {key!r} is uncertain. ", where, " lists them.")
    require_settled(entry)
    if service_of(posting).happened(entry):
        ledger.finish(entry)
    else:
        ledger.send_again(entry, actor)
