"""Deciding on work, and bonuses. Only a person rejects, and only with a reason."""

import hashlib
from collections.abc import Iterable, Mapping
from datetime import timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet
from django.utils import timezone

from evalsite.database import writing
from evalsite.errors import InputError
from evalsite.recruiting import budget, ledger, subjects, visits
from evalsite.recruiting.models import Entry, Posting, Submission
from evalsite.recruiting.services import service_of
from evalsite.recruiting.services.base import Service
from evalsite.recruiting.visits import LAPSED
from marketplace.money import from_cents

Kind, Status = Entry.Kind, Submission.Status

MAKING_UP = "You finished our study, but your submission timed out or was returned. This is your reward."
SECOND_THOUGHTS = timedelta(days=1)
"""Time for lapsed work to be approved on the service's own site, which a bonus would double."""


class Bonus(NamedTuple):
    submission: Submission
    amount: Decimal
    fee: Decimal


def submissions_of(name: str) -> QuerySet[Submission]:
    theirs = Submission.objects.filter(posting__in=subjects.find_subject(name).postings.all())
    return (
        theirs.select_related("visit__participant", "visit__player")
        .prefetch_related("posting")
        .order_by("id")
    )


def find_submissions(name: str, wanted: Iterable[str]) -> list[Submission]:
    """By our name for the worker, or the service's id of the worker or of the submission."""
    known, found = list(submissions_of(name)), {}
    for who in wanted:
        theirs = [each for each in known if who and who in (each.remote_id, each.worker_id, name_of(each))]
        if len(theirs) != 1:
            cause = f"There is no submission of {who!r}" if not theirs else f"{who!r} has several submissions"
            raise InputError(f"{cause} in {name!r}. Give an id from `recruit workers`.")
        found[theirs[0].pk] = theirs[0]
    return list(found.values())


def name_of(submission: Submission) -> str:
    member = submission.visit and submission.visit.member
    return subjects.name_of(member) if member else ""


def undecided(submissions: QuerySet[Submission]) -> QuerySet[Submission]:
    """Work that was handed in, and finished work that the service let lapse."""
    owed = Q(status=Status.SUBMITTED) | Q(status__in=LAPSED, visit__finished_at__isnull=False)
    decisions = Entry.objects.filter(
        Q(key__startswith="pay:") | Q(kind=Kind.REJECT), submission__isnull=False
    )
    return submissions.filter(owed).exclude(
        pk__in=decisions.exclude(state=Entry.State.FAILED).values("submission")
    )


def paid(submissions: QuerySet[Submission]) -> QuerySet[Submission]:
    entries = Entry.objects.filter(key__startswith="pay:").exclude(state=Entry.State.FAILED)
    return submissions.filter(pk__in=entries.values("submission"))


def doubt_about(submission: Submission) -> str | None:
    """Why a person should look before it is paid."""
    return visits.doubt_about_pay(submission.visit) if submission.visit else "never came to the task"


def paid_both_ways(posting: Posting) -> str | None:
    revived = Q(submission__status__in=[Status.SUBMITTED, Status.APPROVED])
    made_up = budget.standing(posting).filter(revived, key__startswith="pay:", kind=Kind.BONUS)
    ids = ", ".join(made_up.values_list("submission__remote_id", flat=True))
    return f"The reward was made up by a bonus, and the service now pays it too: {ids}." if ids else None


def approve(submission: Submission, actor: str, service: Service | None = None) -> Entry | None:
    """Pay the reward. However it is paid, the key is the same, so it is paid once."""
    terms = _reward_for(submission, service or service_of(submission.posting))
    return ledger.plan(submission.posting, actor=actor, **terms)


def approve_all(
    submissions: Iterable[Submission], actor: str, service_for: Mapping[int, Service]
) -> list[Entry]:
    """All of them, or none if the budget does not cover all. `service_for` is by posting."""
    return _plan_all([_reward_for(each, service_for[each.posting_id]) for each in submissions], actor)


def _reward_for(submission: Submission, service: Service) -> dict[str, Any]:
    if submission.status == Status.WORKING:
        raise InputError(f"{submission.remote_id} has not been handed in yet.")
    reward = submission.posting.reward
    terms = {"key": f"pay:{submission.pk}", "submission": submission, "amount": reward}
    if submission.status in LAPSED:
        return terms | {"kind": Kind.BONUS, "fee": service.bonus_fee(reward), "reason": MAKING_UP}
    return terms | {"kind": Kind.APPROVE, "fee": from_cents(submission.fee_cents)}


def _plan_all(payments: list[dict[str, Any]], actor: str) -> list[Entry]:
    entries = []
    with writing():
        for posting in dict.fromkeys(terms["submission"].posting for terms in payments):
            theirs = [terms for terms in payments if terms["submission"].posting_id == posting.pk]
            with ledger.within_budget(posting) as locked:
                entries += [ledger.note(locked, actor=actor, **terms) for terms in theirs]
    return [entry for entry in entries if entry]


def approve_finished(service: Service) -> str | None:
    """Returns what the budget does not allow."""
    waiting, unpaid = undecided(service.posting.submissions.all()), 0
    for submission in waiting.select_related("visit__participant", "visit__player").order_by("id"):
        try:
            if doubt_about(submission) is None:
                _approve_unless_rejected(submission, service)
        except budget.OverBudget:
            unpaid += 1
    return f"Finished but unpaid, as the budget does not cover it: {unpaid}." if unpaid else None


def _approve_unless_rejected(submission: Submission, service: Service) -> None:
    if submission.status in LAPSED:
        finished = submission.visit and submission.visit.finished_at
        if finished and timezone.now() > finished + SECOND_THOUGHTS:
            approve(submission, "sync", service)
        return
    with writing():
        if not budget.standing(budget.locked(service.posting)).filter(key=f"reject:{submission.pk}").exists():
            approve(submission, "sync", service)


def reject(submission: Submission, reason: str, actor: str) -> Entry | None:
    if not reason.strip():
        raise InputError("A rejection needs a reason, which the worker will read.")
    service_of(submission.posting).check_rejection(reason.strip())
    with writing():
        posting = budget.locked(submission.posting)
        if budget.standing(posting).filter(key=f"pay:{submission.pk}").exists():
            raise InputError(f"{submission.remote_id} has been approved, and that cannot be undone.")
        if submission.status not in (Status.SUBMITTED, Status.REJECTED):
            raise InputError(f"{submission.remote_id} is {submission.status}, so it cannot be rejected.")
        key = f"reject:{submission.pk}"
        return ledger.plan(posting, key, Kind.REJECT, actor, submission=submission, reason=reason.strip())


def price_bonuses(amounts: Iterable[tuple[Submission, Decimal]], reason: str) -> list[Bonus]:
    """Without those that the ledger has: the same amount for the same reason is paid to a worker once."""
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
            bonuses.append(Bonus(submission, amount, service.bonus_fee(amount)))
    return bonuses


def _bonus_key(submission: Submission, amount: Decimal, reason: str) -> str:
    return f"bonus:{submission.pk}:{amount:.2f}:{hashlib.sha256(reason.strip().encode()).hexdigest()[:12]}"


def found_key(submission: Submission, amount: Decimal) -> str:
    """Of a bonus that a restored ledger lacked. Its reason is unknown, so it stands for any of its amount."""
    return f"bonus:{submission.pk}:{amount:.2f}:found"


def grant(bonuses: Iterable[Bonus], reason: str, actor: str) -> list[Entry]:
    """All of them, or none if the budget does not cover all."""
    shared = {"kind": Kind.BONUS, "reason": reason.strip()}
    payments = [
        shared | {"key": _bonus_key(each, amount, reason), "submission": each, "amount": amount, "fee": fee}
        for each, amount, fee in bonuses
    ]
    return _plan_all(payments, actor)


def resend(posting: Posting, key: str, actor: str) -> None:
    """For an entry that cannot be repeated safely, once a person has seen that it was not done."""
    entry = posting.entries.filter(key=key, state=Entry.State.UNCERTAIN).first()
    if entry is None or entry.sent_at is None:
        raise InputError(f"No entry {key!r} is uncertain. `recruit ledger` lists them.")
    if timezone.now() < entry.sent_at + ledger.SETTLING:
        raise InputError("It was sent less than an hour ago, and may yet show up. Try again later.")
    if service_of(posting).happened(entry):
        ledger.finish(entry)
    else:
        ledger.send_again(entry, actor)
