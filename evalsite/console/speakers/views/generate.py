"""The page that asks a speaker to describe a split: one trained model, or any of the registered ones."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from evalsite.audit.log import record
from evalsite.console.accounts.roles import researchers_only
from evalsite.console.pages import errors_shown
from evalsite.console.speakers.forms import JobForm, choice_field, dataset_field, device_field, usual_split
from evalsite.console.speakers.listener_fields import chosen_listener, listener_fields
from evalsite.console.speakers.views.train import missing_runner
from evalsite.corpus.lookup import splits_among
from evalsite.corpus.models import Dataset
from evalsite.jobs.examples import known_splits, usable_datasets
from evalsite.jobs.models import Job, TrainedModel
from evalsite.jobs.speakers.base import Parameter, Speaker
from evalsite.jobs.speakers.registry import every_registered, parameters_of, registered
from evalsite.jobs.speakers.trained import TrainedSpeaker
from evalsite.jobs.submit import submit
from evalsite.jobs.submit_generation import MOST_EXPRESSIONS, MOST_PREVIEWED, SWEEP_SET_SIZE, generation_job
from evalsite.jobs.tasks.generate import REPLACE, forecast_of
from evalsite.storage.caches import key_of
from generators.decoders import TABLE_8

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
REPLACE_HELP = "Discards it in all its splits, if it was made differently. Opened studies keep their text."
DECODER_SETTINGS = {
    "width": {"beam", "diverse-beam"},
    "groups": {"diverse-beam"},
    "strength": {"diverse-beam"},
    "temperature": {"beam", "sample"},
    "k": {"top-k"},
    "q": {"nucleus"},
}
"""Each with the decoders that take it."""


class GenerationForm(JobForm):
    """Has the fields that any of its speakers takes, and a choice among them if they are several."""

    main: Sequence[str] = ("speaker", "dataset", "split", "system", "decoder", "n", "replace")

    dataset = dataset_field()
    split = choice_field("Split", known_splits, required=True)
    system = forms.CharField(
        label="System name", max_length=100, help_text="What scores and studies will call these expressions."
    )
    n = forms.IntegerField(
        label="Expressions for each target", required=False, min_value=1, max_value=MOST_EXPRESSIONS
    )
    seed = forms.IntegerField(required=False, initial=1, help_text="Decides what is drawn for each target.")
    replace = forms.BooleanField(label=REPLACE.label, required=False, help_text=REPLACE_HELP)
    preview = forms.IntegerField(
        label="Targets to preview",
        required=False,
        min_value=1,
        max_value=MOST_PREVIEWED,
        help_text="Shows so many targets' texts, and stores no system. If empty, all are described.",
    )
    decoder = forms.ChoiceField(
        choices=DECODERS.items(), help_text="The paper's sweep stores a system for each of its settings."
    )
    width = forms.IntegerField(label="Beam width", required=False, help_text="For either beam search.")
    groups = forms.IntegerField(required=False, help_text="For diverse beam search.")
    strength = forms.FloatField(required=False, help_text="Diverse beam search's penalty for repeating.")
    temperature = forms.FloatField(required=False, help_text="For sampling and beam search.")
    k = forms.IntegerField(label="k", required=False, help_text="The words that top-k draws from.")
    q = forms.FloatField(label="q", required=False, help_text="The probability that a nucleus holds.")

    def __init__(self, given: Any, speakers: list[Speaker], initial: dict[str, Any]) -> None:
        super().__init__(given, initial=initial)
        self.speakers = speakers
        if len(speakers) > 1:
            choices = [(each.name, f"{each.name}: {each.title}".removesuffix(": ")) for each in speakers]
            self.fields["speaker"] = forms.ChoiceField(choices=choices)
        parameters = parameters_of(speakers)
        self.fields |= {name: _field_of(each) for name, each in parameters.items()}
        self.follow_dataset(
            ["split", *(name for name in parameters if parameters[name].choices is known_splits)]
        )
        if any(each.needs_torch for each in speakers):
            self.fields["device"] = device_field()
        text = "It keeps the best of each target's expressions, so ask for several, such as 10."
        if listening := listener_fields(None, "rerank", "Rerank by a listener", text):
            self.fields |= listening
            self.fields["keep"] = forms.IntegerField(
                required=False, min_value=1, help_text="When reranking. If empty, 1."
            )
        usual = f"1, or {SWEEP_SET_SIZE} in a sweep"
        if not any(each.decodes for each in speakers):
            usual = "1"
            for name in ("decoder", *DECODER_SETTINGS):
                del self.fields[name]
        self.fields["n"].help_text = f"If empty, {usual}. Diversity needs 2 or more."
        if speakers[0].prefix:
            self._fit_family(speakers[0])

    def _fit_family(self, family: Speaker) -> None:
        """Ask which of a family's models is meant, and offer only the decoders that the family has."""
        self.fields["model"] = forms.CharField(max_length=150, help_text="Its name, as its source spells it.")
        first = [name for name, each in family.parameters.items() if each.required]
        long = [name for name, each in family.parameters.items() if each.read]
        self.main = (*first, "model", "dataset", "split", "system", "preview", *long)
        if names := family.decoder_names:
            self.fields["decoder"] = forms.ChoiceField(choices=[(each, DECODERS[each]) for each in names])
            self.fields["n"].help_text = "If empty, 1. More need another decoder than greedy."
            for name, takers in DECODER_SETTINGS.items():
                if takers.isdisjoint(names):
                    del self.fields[name]

    def clean(self) -> None:
        for name in DECODER_SETTINGS if self.cleaned_data.get("decoder") == SWEEP else ():
            if self.cleaned_data.get(name) is not None:
                self.add_error(name, "The sweep has its own settings, so leave this empty.")

    def job(self) -> Job:
        data = {name: value for name, value in self.cleaned_data.items() if value is not None}
        chosen, dataset = data.pop("speaker", None), data.pop("dataset")
        speaker = next(each for each in self.speakers if chosen in (None, each.name))
        if speaker.prefix:
            speaker = registered(speaker.prefix + data.pop("model").removeprefix(speaker.prefix))
        settings = ",".join(f"{name}={data.pop(name)}" for name in DECODER_SETTINGS if name in data)
        if (decoder := data.pop("decoder", None)) and speaker.decodes:
            data |= {SWEEP: True} if decoder == SWEEP else {"decoder": f"{decoder}:{settings}".rstrip(":")}
        data["rerank"], data["rerank_endpoint"] = chosen_listener(data, "rerank")
        data.pop("rerank_model", None)
        return generation_job(speaker, dataset.name, **data, queue=True)


def _field_of(parameter: Parameter) -> forms.Field:
    label, text, required = parameter.label, parameter.help, parameter.required
    if parameter.choices:
        return choice_field(label, parameter.choices, text, required=required)
    widget = forms.Textarea({"rows": 4}) if parameter.read else None
    return forms.CharField(label=label, help_text=text, required=required, widget=widget)


def _has_no_choice(parameter: Parameter) -> bool:
    return parameter.required and parameter.choices is not None and not parameter.choices()


def _initial(dataset: Dataset | None) -> dict[str, Any]:
    splits = splits_among(dataset.targets.all()) if dataset else []
    return {"dataset": dataset, "split": usual_split(splits)}


@researchers_only
def page(request: HttpRequest, key: int | None = None, family: str = "") -> HttpResponse:
    model = None if key is None else get_object_or_404(TrainedModel, pk=key)
    datasets = list(usable_datasets())
    asked = [each for each in datasets if str(each.pk) == request.GET.get("dataset")]
    initial = _initial(model.dataset if model else next(iter(asked or datasets), None))
    others = [each for each in every_registered() if each.prefix.removesuffix(":") == family]
    speakers: list[Speaker] = [TrainedSpeaker(model)] if model else others
    if not speakers:
        raise Http404
    form = GenerationForm(request.POST or None, speakers, initial | {"system": model and model.name})
    context: dict[str, Any] = {"form": form, "model": model, "has_data": datasets}
    if form.is_valid():
        with errors_shown(form):
            job = form.job()
            # What costs money starts only once its forecast has been shown for these very settings.
            forecast, agreed = forecast_of(job), key_of(job.arguments)
            if not forecast or request.POST.get("agreed") == agreed:
                job = submit(job)
                record("", f"Asked for job {job.pk}: {job.title}.")
                return redirect("job", job.pk)
            context |= {"forecast": forecast, "agreed": agreed}
    context |= {
        "missing": (model or family) and speakers[0].needs_torch and missing_runner(),
        "family": family and speakers[0],
        "families": [each for each in every_registered() if each.prefix],
        "unset": [each for each in parameters_of(speakers).values() if _has_no_choice(each)],
    }
    return render(request, "console/speakers/generate.html", context, status=400 if form.errors else 200)
