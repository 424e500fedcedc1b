"""The steps that are confirmed first, by the last word of their address."""

from evalsite.console.running import forms, offers, payments
from evalsite.console.running.confirming import Step

STEPS = {
    "publish": Step("Recruit workers", forms.PublishForm, offers.publish),
    "extend": Step("Add places", forms.ExtendForm, offers.extend),
    "budget": Step("Change the budget", forms.BudgetForm, offers.change_budget),
    "approve": Step("Approve submissions", forms.ChosenForm, payments.approve),
    "bonus": Step("Pay a bonus", forms.BonusForm, payments.bonus),
    "top-up": Step("Top up to an hourly wage", forms.TopUpForm, payments.top_up),
    "reject": Step("Reject a submission", forms.RejectForm, payments.reject),
    "resend": Step("Send an uncertain entry again", forms.ResendForm, payments.resend),
}
