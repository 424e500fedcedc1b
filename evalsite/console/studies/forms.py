"""The forms of the Pay tab's steps, which publish, pay or withhold pay."""

import re
from copy import deepcopy
from decimal import Decimal
from typing import Any

from django import forms
from django.core.validators import MaxLengthValidator
from django.http import QueryDict

from evalsite.console.pages import Form
from evalsite.crowd.models import Subject
from evalsite.crowd.subjects import kind_of, kinds
from evalsite.recruiting import review, subjects
from evalsite.recruiting.models import Entry, Posting, Submission
from evalsite.recruiting.services import all_services, stand_ins
from evalsite.recruiting.services.base import STAND_IN
from marketplace.money import parse_amount

MOST_PLACES = 100_000
GONE = "That is not part of this study or game. Go back to the Pay tab, and choose again."
CHOSEN = {"required": GONE, "invalid_choice": GONE, "invalid_pk_value": GONE}


def _routes() -> list[tuple[str, str]]:
    """List where workers come from. No address can be typed, as the server's credentials would go to it."""
    ranked = sorted(
        (rank, f"{name} {where}", label)
        for name, service in all_services().items()
        for where, (rank, label) in service.routes.items()
    )
    return [(route, label) for _, route, label in ranked]


class AmountField(forms.CharField):
    widget = forms.TextInput(attrs={"inputmode": "decimal"})

    def clean(self, value: Any) -> Decimal:
        try:
            amount = parse_amount(super().clean(value))
        except ValueError as error:
            raise forms.ValidationError(f"{error}.") from error
        if not amount:
            raise forms.ValidationError("It must be more than 0.")
        return amount


class SubmissionsField(forms.ModelMultipleChoiceField):  # type: ignore[type-arg]
    def clean(self, value: Any) -> Any:
        try:
            return super().clean(value)
        except OverflowError as error:  # SQLite's answer to a very long number.
            raise forms.ValidationError(GONE) from error


class PayForm(Form):
    submit = "See the total"

    def __init__(self, subject: Subject, data: QueryDict | None, query: QueryDict) -> None:
        initial = {key: query.getlist(key) if key == "who" else query[key] for key in query}
        super().__init__(data, initial=initial)
        self.subject = subject
        theirs: dict[str, Any] = {
            "posting": subject.postings.all(),
            "who": review.submissions_of(subject.name),
            "entry": Entry.objects.filter(posting__in=subject.postings.all()),
        }
        for name, field in self.fields.items():
            if isinstance(field, forms.ModelChoiceField):
                field.queryset = theirs[name]


class PublishForm(PayForm):
    submit = "See the price"
    template_name = "console/studies/offer.html"
    main = ("route", "port", "reward", "currency", "budget", "places", "minutes")

    route = forms.ChoiceField(label="Workers come from", choices=_routes)
    port = forms.IntegerField(
        label="Port of the stand-in",
        required=False,
        initial=8100,
        min_value=1,
        max_value=65535,
        help_text="Only for a rehearsal.",
    )
    reward = AmountField(help_text="For one worker, such as 1.50.")
    currency = forms.RegexField(
        r"^[A-Za-z]{3}$",
        initial="USD",
        help_text="That of your account, such as USD or GBP.",
        error_messages={"invalid": "Give three letters, such as USD."},
    )
    budget = AmountField(help_text="The cap on rewards, bonuses and fees. Leave room to replace workers.")
    places = forms.IntegerField(min_value=1, max_value=MOST_PLACES, required=False)
    minutes = forms.IntegerField(
        min_value=1, max_value=600, help_text="For one worker. It starts as a guess from the design."
    )
    title = forms.CharField(max_length=128, required=False, help_text="Of the listing.")
    review = forms.ChoiceField(
        label="Finished work",
        required=False,
        choices=[("auto", "Is paid automatically"), ("manual", "Waits for my approval")],
    )
    description = forms.CharField(required=False, widget=forms.Textarea({"rows": 4}))
    countries = forms.CharField(required=False, help_text="Codes such as GB US. Empty: any.")
    min_approval_rate = forms.IntegerField(
        label="Least approval rate (%)", required=False, min_value=0, max_value=100
    )
    min_approved = forms.IntegerField(
        label="Least tasks approved", required=False, min_value=0, max_value=10**9
    )
    keep_out = forms.MultipleChoiceField(
        label="Keep out the workers of", required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, subject: Subject, data: QueryDict | None, query: QueryDict) -> None:
        super().__init__(subject, data, query)
        self.initial = {
            "title": subject.design["title"][:128],
            "description": subject.design["instructions"][:2000],
            "minutes": subjects.expected_minutes(subject),
        }
        usual = list(self.fields)
        own = {name: field for each in all_services().values() for name, (_, field) in each.settings.items()}
        self.fields |= deepcopy(own)
        self.order_fields([*usual[: usual.index("description")], *own])
        self.stand_ins = stand_ins()
        others = (kind.model.with_reports().exclude(name=subject.name) for kind in kinds())
        names = sorted(name for rows in others for name in rows.values_list("name", flat=True))
        self.offer("keep_out", names)
        if not names:
            del self.fields["keep_out"]
        usually = f"until it is full ({subjects.workers_needed(subject):,} now)"
        if need := kind_of(subject).need(subject):
            usually = f"until a look stops it, or it is full ({need.at_most:,} at most)"
        self.fields["places"].help_text = f"Empty: {usually}."

    def clean_currency(self) -> str:
        return str(self.cleaned_data["currency"]).upper()

    def clean_description(self) -> str:
        # A browser sends a line break as two characters, so the length is checked here.
        text = str(self.cleaned_data["description"]).replace("\r\n", "\n")
        MaxLengthValidator(2000)(text)
        return text

    def clean_countries(self) -> list[str]:
        codes = str(self.cleaned_data["countries"]).upper().replace(",", " ").split()
        if len(codes) > 30 or not all(re.fullmatch("[A-Z]{2}", code) for code in codes):
            raise forms.ValidationError("Give up to 30 codes of two letters, such as GB US.")
        return codes

    def clean(self) -> None:
        data = self.cleaned_data
        if data.get("route", "").endswith(STAND_IN) and data.get("port", 0) is None:
            self.add_error("port", "A rehearsal needs the port on which its stand-in listens.")


class PostingForm(PayForm):
    posting = forms.ModelChoiceField(Posting.objects.none(), widget=forms.HiddenInput, error_messages=CHOSEN)


class ExtendForm(PostingForm):
    places = forms.IntegerField(label="Places to add", min_value=1, max_value=MOST_PLACES)


class BudgetForm(PostingForm):
    submit = "See the change"
    amount = AmountField(label="New budget", help_text="The cap on rewards, bonuses and fees together.")


class ChosenForm(PayForm):
    who = SubmissionsField(
        Submission.objects.none(), required=False, widget=forms.MultipleHiddenInput, error_messages=CHOSEN
    )
    everyone = forms.BooleanField(required=False, widget=forms.HiddenInput)

    def clean(self) -> None:
        if "who" not in self.errors and not (self.cleaned_data["who"] or self.cleaned_data["everyone"]):
            raise forms.ValidationError("Tick at least one submission on the Pay tab first.")


class BonusForm(ChosenForm):
    amount = AmountField(label="Bonus for each worker", help_text="Such as 0.50.")
    reason = forms.CharField(
        max_length=1000, help_text="Workers may read it. The same amount for the same reason is paid once."
    )


class RejectForm(ChosenForm):
    submit = "Continue"
    reason = forms.CharField(
        max_length=1000, widget=forms.Textarea({"rows": 4}), help_text="The worker reads it."
    )


class TopUpForm(PayForm):
    wage = AmountField(label="Hourly wage", help_text="Each paid worker below it gets the rest as a bonus.")


class ResendForm(PayForm):
    entry = forms.ModelChoiceField(Entry.objects.none(), widget=forms.HiddenInput, error_messages=CHOSEN)
