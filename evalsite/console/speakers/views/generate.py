"""Asking a model or a rule-based speaker to describe a split."""

import re
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from evalsite.audit.log import record
from evalsite.console.accounts.roles import researchers_only
from evalsite.console.speakers import forms as fields
from evalsite.console.speakers.folded_form import FoldedForm
from evalsite.console.speakers.views.train import missing_runner
from evalsite.console.speakers.wording import errors_placed
from evalsite.corpus.lookup import splits_among
from evalsite.corpus.models import Dataset
from evalsite.jobs.models import Job, Speaker
from evalsite.jobs.submit_generation import MOST_EXPRESSIONS, SWEEP_SET_SIZE, ask_generation
from generators.decoders import TABLE_8
from generators.rules.names import NAMES

TEMPLATE = "console/speakers/generate.html"
SWEEP = "sweep"
DECODERS = {
    "greedy": "Greedy",
    "beam": "Beam search",
    "diverse-beam": "Diverse beam search",
    "sample": "Sampling",
    "top-k": "Top-k sampling",
    "nucleus": "Nucleus sampling",
    SWEEP: f"Sweep of {len(TABLE_8)} settings",
}
PARAMETERS = ("width", "groups", "strength", "temperature", "k", "q")
SPEAKERS = {
    "voa": "Visible Objects Algorithm",
    "voa-mitchell": "VOA with Mitchell's settings",
    "voa-fitted": "VOA, improved and fitted",
    "incremental": "Incremental Algorithm",
    "type-only": "the noun alone",
}


class GenerationForm(FoldedForm):
    dataset = fields.dataset_field()
    split = fields.split_field("Split")
    system = forms.CharField(
        label="System name", max_length=100, help_text="What scores and studies will call these expressions."
    )
    n = forms.IntegerField(
        label="Expressions for each target", required=False, min_value=1, max_value=MOST_EXPRESSIONS
    )
    seed = forms.IntegerField(required=False, initial=1, help_text="Decides what is drawn for each target.")
    replace = fields.replace_field()

    def common(self) -> dict[str, Any]:
        return {
            key: self.cleaned_data[key]
            for key in ("n", "seed", "replace")
            if self.cleaned_data[key] is not None
        }

    def clues(self) -> dict[str, str]:
        split = re.escape(f"no split {self.cleaned_data['split']!r} in {self.cleaned_data['dataset']}.")
        return {"split": f"{split}|need pictures", "system": "system|reserved"}


class ModelForm(GenerationForm):
    main = ("dataset", "split", "system", "decoder", "n", "replace")

    decoder = forms.ChoiceField(
        choices=DECODERS.items(), help_text="The paper's sweep stores a system for each of its settings."
    )
    width = forms.IntegerField(label="Beam width", required=False, help_text="For either beam search.")
    groups = forms.IntegerField(required=False, help_text="For diverse beam search.")
    strength = forms.FloatField(required=False, help_text="Diverse beam search's penalty for repeating.")
    temperature = forms.FloatField(required=False, help_text="For sampling and beam search.")
    k = forms.IntegerField(label="k", required=False, help_text="The words that top-k draws from.")
    q = forms.FloatField(label="q", required=False, help_text="The probability that a nucleus holds.")
    device = fields.device_field()

    def clean(self) -> None:
        if self.cleaned_data.get("decoder") == SWEEP:
            for name in self._parameters():
                self.add_error(name, "The sweep has its own settings, so leave this empty.")

    def _parameters(self) -> dict[str, float]:
        return {name: value for name in PARAMETERS if (value := self.cleaned_data.get(name)) is not None}

    def spec(self) -> str | None:
        name, given = self.cleaned_data["decoder"], self._parameters().items()
        settings = ",".join(f"{key}={value}" for key, value in given)
        return None if name == SWEEP else f"{name}:{settings}".removesuffix(":")


class RuleForm(GenerationForm):
    main = ("speaker", "dataset", "split", "system", "n", "replace")

    speaker = forms.ChoiceField(choices=[(name, f"{name}: {SPEAKERS[name]}") for name in NAMES])
    trained_on = fields.dataset_field(label="Dataset to fit on", required=False, empty_label="The same")
    fit_split = fields.split_field(
        "Split to fit on", empty="Default", help_text="By default, train. voa and type-only are not fitted."
    )


def _initial(dataset: Dataset | None) -> dict[str, Any]:
    """The first test split, since that is what papers report."""
    splits = splits_among(dataset.targets.all()) if dataset else []
    tests = [split for split in splits if split not in ("train", "val")]
    return {"dataset": dataset, "split": next(iter(tests or splits[::-1]), None)}


def _started(job: Job) -> HttpResponse:
    record("", f"Asked for job {job.pk}: {job.title}.")
    return redirect("job", job.pk)


@researchers_only
def by_model(request: HttpRequest, key: int) -> HttpResponse:
    model = get_object_or_404(Speaker, pk=key)
    form = ModelForm(request.POST or None, initial=_initial(model.dataset) | {"system": model.name})
    form.fields["n"].help_text = f"If empty, 1, or {SWEEP_SET_SIZE} in a sweep. Diversity needs 2 or more."
    if form.is_valid():
        data = form.cleaned_data
        parameters = {name: f"parameter '{name}'|: {name} must" for name in PARAMETERS}
        with errors_placed(form, parameters | form.clues() | {"n": "set of"}):
            how = {"decoder": form.spec(), "trained_on": model.dataset.name, "device": data["device"]}
            return _started(
                ask_generation(
                    data["dataset"].name,
                    model.name,
                    data["split"],
                    data["system"],
                    **how,
                    **form.common(),
                    queue=True,
                )
            )
    context = {"form": form, "model": model, "missing": missing_runner(), "has_data": True}
    return render(request, TEMPLATE, context, status=400 if form.errors else 200)


@researchers_only
def by_rule(request: HttpRequest) -> HttpResponse:
    datasets = list(fields.usable_datasets())
    asked = [each for each in datasets if str(each.pk) == request.GET.get("dataset")]
    form = RuleForm(request.POST or None, initial=_initial(next(iter(asked or datasets), None)))
    form.fields["n"].help_text = "If empty, 1. Diversity needs 2 or more."
    if form.is_valid():
        from evalsite.jobs.rules import ask_by_rule

        data = form.cleaned_data
        with errors_placed(form, form.clues() | {"fit_split": "no split", "speaker": "not fitted"}):
            how = {
                "fit_split": data["fit_split"],
                "trained_on": data["trained_on"] and data["trained_on"].name,
            }
            return _started(
                ask_by_rule(
                    data["dataset"].name,
                    data["speaker"],
                    data["split"],
                    data["system"],
                    **how,
                    **form.common(),
                )
            )
    return render(
        request, TEMPLATE, {"form": form, "has_data": bool(datasets)}, status=400 if form.errors else 200
    )
