"""Confirming that work goes unpaid: rejecting what was submitted, and declining what was returned."""

from django.db.models import QuerySet

from evalsite.audit.log import current_actor
from evalsite.crowd.models import Subject
from evalsite.errors import InputError
from evalsite.plurals import counted
from evalsite.recruiting import owed, refusals, review
from evalsite.recruiting.confirmations.base import Deal, NothingDue, money, named_apart, names
from evalsite.recruiting.models import Posting, Submission
from evalsite.recruiting.services import service_class
from evalsite.recruiting.visits import LAPSED


def reject(subject: Subject, who: QuerySet[Submission], everyone: bool, reason: str) -> Deal:
    if len(who) != 1:
        raise InputError("Reject one submission at a time, each with its own reason.")
    [submission], reason = who, reason.replace("\r\n", "\n")
    review.require_rejectable(submission, reason)
    if refusals.rejected(who).exists():
        raise NothingDue("That submission is rejected already.")
    return Deal(
        lines=[("Reward that is withheld", money(submission.posting.reward, submission.posting))],
        facts=[("Worker", review.label_of(submission)), ("Reason", reason)],
        button="Reject",
        terms=[submission.pk, reason],
        warnings=[_what_rejecting_does(submission.posting)],
        carry_out=lambda: review.reject(submission, reason, current_actor()),
        done="Rejected. Their answers still count, unless you exclude them too.",
    )


def _what_rejecting_does(posting: Posting) -> str:
    if owed.is_paid_by_hand(posting):
        return "This leaves the worker unpaid, and nothing tells them so. You can still approve it later."
    afterwards = (
        f"A rejection on {service_class(posting.service).title} is final: it cannot be approved later."
        if refusals.is_final_on(posting)
        else f"It is final {refusals.REVERSIBLE.days} days after the submission; until then you can approve."
    )
    return f"This leaves the worker unpaid, and harms their record. {afterwards}"


def decline(subject: Subject, who: QuerySet[Submission], everyone: bool) -> Deal:
    """Decline the chosen work, or all that was returned or timed out and awaits a decision."""
    if everyone:
        who = review.undecided(review.submissions_of(subject.name)).filter(status__in=LAPSED)
    chosen = list(review.declinable(who))
    left_out = named_apart(
        {
            "Left out, as only undecided work that was returned or timed out can be declined": [
                each for each in who if each not in chosen
            ]
        }
    )
    if not chosen:
        error = NothingDue if len(who) == refusals.declined(who).count() else InputError
        raise error(" ".join(["There is nothing to decline.", *left_out]))
    return Deal(
        lines=[
            (f"Reward withheld from {names([each])}", money(each.posting.reward, each.posting))
            for each in chosen
        ],
        button="Decline",
        terms=[each.pk for each in chosen],
        notes=["This is final, though you can still pay a bonus. The service and the worker are not told."],
        warnings=left_out
        + named_apart(
            {
                "Among them, with no fault found in their work": [
                    each for each in chosen if not review.doubt_about(each)
                ]
            }
        ),
        carry_out=lambda: review.decline(chosen, current_actor()),
        done=f"Declined {counted(len(chosen), 'submission')}.",
    )
