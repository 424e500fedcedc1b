"""The steps that are confirmed first, by the last word of their address."""

from functools import partial

from evalsite.console.studies import forms
from evalsite.console.studies.views.confirmation import Step
from evalsite.recruiting.confirmations import payments, postings, withholding

AT_ONCE = 500
"""Payments are written in one transaction, and workers' answers wait for it."""


STEPS = {
    "publish": Step("Recruit workers", forms.PublishForm, postings.publish),
    "extend": Step("Add places", forms.ExtendForm, postings.extend),
    "budget": Step("Change the budget", forms.BudgetForm, postings.change_budget),
    "resume": Step("Resume recruiting", forms.PostingForm, postings.resume),
    "approve": Step("Approve submissions", forms.ChosenForm, partial(payments.approve, at_once=AT_ONCE)),
    "bonus": Step("Pay a bonus", forms.BonusForm, partial(payments.bonus, at_once=AT_ONCE)),
    "top-up": Step("Top up to an hourly wage", forms.TopUpForm, partial(payments.top_up, at_once=AT_ONCE)),
    "mark-paid": Step("Mark as paid", forms.ChosenForm, partial(payments.mark_paid, at_once=AT_ONCE)),
    "reject": Step("Reject a submission", forms.RejectForm, withholding.reject),
    "decline": Step("Decline returned or timed-out work", forms.ChosenForm, withholding.decline),
    "resend": Step("Send an uncertain entry again", forms.ResendForm, payments.resend),
}
