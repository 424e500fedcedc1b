"""The steps that are confirmed first, by the last word of their address."""

from collections.abc import Callable
from typing import Any

from evalsite.console.studies import forms
from evalsite.console.studies.views.confirmation import Step
from evalsite.recruiting.confirmations import payments, postings, withholding
from evalsite.recruiting.confirmations.base import Deal

AT_ONCE = 500
"""Payments are written in one transaction, and workers' answers wait for it."""


def _in_turns(price: Callable[..., Deal]) -> Callable[..., Deal]:
    def limited(*given: Any, **fields: Any) -> Deal:
        return price(*given, **fields, at_once=AT_ONCE)

    return limited


STEPS = {
    "publish": Step("Recruit workers", forms.PublishForm, postings.publish),
    "extend": Step("Add places", forms.ExtendForm, postings.extend),
    "budget": Step("Change the budget", forms.BudgetForm, postings.change_budget),
    "resume": Step("Resume recruiting", forms.PostingForm, postings.resume),
    "approve": Step("Approve submissions", forms.ChosenForm, _in_turns(payments.approve)),
    "bonus": Step("Pay a bonus", forms.BonusForm, _in_turns(payments.bonus)),
    "top-up": Step("Top up to an hourly wage", forms.TopUpForm, _in_turns(payments.top_up)),
    "mark-paid": Step("Mark as paid", forms.ChosenForm, _in_turns(payments.mark_paid)),
    "reject": Step("Reject a submission", forms.RejectForm, withholding.reject),
    "decline": Step("Decline returned or timed-out work", forms.ChosenForm, withholding.decline),
    "resend": Step("Send an uncertain entry again", forms.ResendForm, payments.resend),
}
