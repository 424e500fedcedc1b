"""The planner's questions. A field left empty takes its default, or the pilot's value."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.http import QueryDict

from analysis.power.assumptions import Assumptions, planned_measures, settled_by
from analysis.power.task import PORTIONS, RATING
from analysis.tasks import plan_of
from evalsite.console.drafts.presets import QUALITY
from evalsite.console.pages import Form
from evalsite.crowd.models import Subject
from evalsite.crowd.subjects import kinds
from evalsite.reports.plan_settings import SETTINGS, per_unit

CURRENCY = "USD"
PAY = ("seconds", "wage", "reward", "fee", "currency")


class PlanForm(Form):
    main = ("measure", "gap", "systems", "targets", "budget", "pilot", "first", "second", "question")
    folded = {
        "Design": ("power", "splits", "judgments", "quorum", *PORTIONS),
        "What you expect": (
            "rate",
            "shared",
            "per_judgment",
            "agreement",
            "consistency",
            "correlation",
            "likeness",
            "sd",
        ),
        "Work and pay": ("batch", "practice", "checks", "assignments_per_worker", *PAY),
    }

    measure = forms.ChoiceField(
        required=False,
        choices=lambda: [(name, each.words.capitalize()) for name, each in planned_measures().items()],
    )
    per_judgment = forms.BooleanField(
        required=False,
        label="Count single judgments",
        help_text="Otherwise, task success's rate and difference count targets, after the quorum.",
    )
    currency = forms.RegexField(
        "^[A-Za-z]{3}$",
        required=False,
        widget=forms.TextInput({"placeholder": CURRENCY}),
        help_text="Of the wage, reward and budget. Nothing is converted.",
        error_messages={"invalid": "Give three letters, such as GBP."},
    )

    def __init__(self, query: QueryDict) -> None:
        super().__init__(query.dict())
        for name, setting in SETTINGS.items():
            kind = forms.IntegerField if setting.kind is int else forms.FloatField
            self.fields[name] = kind(required=False, label=setting.label, help_text=setting.help)
        pilots = {
            each.name: each
            for kind in kinds()
            for each in kind.model.with_reports().select_related("dataset")
            if len(each.systems) > 1
        }
        self.fields["pilot"] = forms.ChoiceField(
            required=False,
            choices=[("", "None: use assumptions"), *((name, name) for name in sorted(pilots))],
            help_text="A study or game whose results take the place of what you expect.",
        )
        if pilot := pilots.get(query.get("pilot", "")):
            self._ask_about(pilot)

    def _ask_about(self, pilot: Subject) -> None:
        from evalsite.reports.plan_pilot import design_of, pair_in, question_in, questions_in

        design = design_of(pilot)
        first, second = pair_in(design)
        self._choose("first", "Pilot's system", pilot.systems, first)
        self._choose("second", "Compared with", pilot.systems, second)
        measure = self.data.get("measure", "")
        if measure != RATING.name and not plan_of(design).has_measure(measure):
            self.data = {**self.data, "measure": settled_by(design)["measure"]}
        if self.data["measure"] == RATING.name and (questions := questions_in(design)):
            self._choose("question", "Question", questions, question_in(design))

    def _choose(self, name: str, label: str, choices: list[str], default: str) -> None:
        self.fields[name] = forms.ChoiceField(label=label, choices=[(each, each) for each in choices])
        # What was chosen for the pilot before this one is no mistake.
        if self.data.get(name) not in choices:
            self.data = {**self.data, name: default}

    def given(self) -> dict[str, Any]:
        found = self.cleaned_data | {"currency": self.cleaned_data["currency"].upper() or CURRENCY}
        if not found["pilot"]:  # The price is that of the preset which this page leads to.
            found |= {key: usual for key, usual in QUALITY.items() if found[key] is None}
        return found | {"compare": [found["first"], found["second"]] if "first" in found else None}

    def is_typical(self) -> bool:
        """Say whether the plan rests on the assumptions by which a study with `detect` sizes itself."""
        names = ("power", "targets_per_picture", *self.folded["What you expect"])
        return not any(self.data.get(name) for name in names)

    def show_defaults(self, assumed: Assumptions) -> None:
        self.data = {**self.data, "measure": assumed.measure}
        shown = {
            name: f"{value * per_unit(name, assumed.measure):.5g}"
            for name, value in asdict(assumed).items()
            if name in SETTINGS and value is not None
        }
        if assumed.measured_sd:
            shown |= dict.fromkeys(["rate", "agreement", "correlation", "sd"], "From the pilot")
        for name, words in (shown | dict.fromkeys(assumed.planned.unused, "Not used")).items():
            if name in SETTINGS:
                self.fields[name].widget.attrs["placeholder"] = words
