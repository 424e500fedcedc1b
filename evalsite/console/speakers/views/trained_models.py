"""The list of models, and one model with its curves."""

from typing import Any

from django import forms
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from analysis.messages import on_page
from evalsite.audit.log import record
from evalsite.console.pages import Form, errors_shown, paged
from evalsite.console.speakers.curves import curve
from evalsite.console.speakers.filters import ModelFilter
from evalsite.console.speakers.forms import label_of, option_label
from evalsite.console.speakers.views.jobs import listed_jobs, with_awaited
from evalsite.console.speakers.views.train import missing_runner
from evalsite.corpus.models import System
from evalsite.experiments.models import StepJob
from evalsite.inventory.links import experiments_on
from evalsite.jobs.examples import usable_datasets
from evalsite.jobs.models import Job, TrainedModel
from evalsite.jobs.speakers.registry import every_registered
from evalsite.jobs.states import UNENDED
from evalsite.jobs.submit_training import ask_training
from generators.errors import GeneratorError
from generators.manifest import read_manifest
from generators.settings import Settings

RECENT_JOBS = 6
CURVES = {
    "loss": "Training loss",
    "reward": "Reward",
    "validation_cider": "Validation CIDEr",
    "validation_accuracy": "Validation accuracy",
}


class ResumingForm(Form):
    epochs = forms.IntegerField(
        label="Epochs in all",
        min_value=1,
        help_text="Raise it to train on. To stop early, cancel the job and give the number that it has done.",
    )
    weights = forms.CharField(help_text="Change this only if the ResNet's file has moved.")

    def __init__(self, given: Any, model: TrainedModel) -> None:
        super().__init__(given, initial=model.settings)
        if not model.settings["weights"]:
            del self.fields["weights"]


def _kind(model: TrainedModel) -> str:
    names = ("arch", "features") if model.is_listener else ("arch", "features", "objective")
    return ", ".join(option_label(model.settings[name]) for name in names)


@require_safe
def listing(request: HttpRequest) -> HttpResponse:
    training = Job.objects.filter(model=OuterRef("pk"), kind=Job.Kind.TRAIN).order_by("-id")
    models = TrainedModel.objects.select_related("dataset").annotate(
        state=Subquery(training.values("state")[:1])
    )
    form = ModelFilter(request.GET)
    page = paged(request, form.narrow(models).order_by("-id"), 25)
    # An experiment's queue would fill the few places, and has a page of its own.
    recent = listed_jobs().exclude(state=Job.State.QUEUED, pk__in=StepJob.objects.values("job"))
    context = {
        "form": form,
        "page": page,
        "models": [(model, _kind(model), form.experiments_of(model)) for model in page],
        "jobs": with_awaited(recent[:RECENT_JOBS]),
        "has_jobs": Job.objects.exists(),
        "live": Job.objects.filter(state__in=UNENDED).exists(),
        "datasets": usable_datasets().annotate(count=Count("systems")),
        "missing": missing_runner(),
        "families": [each for each in every_registered() if each.prefix],
    }
    return render(request, "console/speakers/models.html", context)


def page(request: HttpRequest, key: int) -> HttpResponse:
    model = get_object_or_404(TrainedModel, pk=key)
    job = model.jobs.filter(kind=Job.Kind.TRAIN).latest("id")
    form = ResumingForm(request.POST or None, model)
    if form.is_valid():
        with errors_shown(form, "epochs"):
            device = job.arguments["device"]
            job = ask_training(model.dataset.name, model.name, form.cleaned_data, device=device, queue=True)
            record("", f"Asked for job {job.pk}: {job.title}.")
            return redirect("model", key)
    systems = System.objects.filter(origin__model=model.name, origin__trained_on=model.dataset.name)
    applicable = Settings.model_validate(model.settings).applicable()
    context = {
        "model": model,
        "kind": _kind(model),
        "job": job,
        "experiments": experiments_on(model.dataset, "model", model.name),
        "form": form,
        "settings": [(label_of(name), value) for name, value in applicable.items() if value is not None],
        "systems": systems.select_related("dataset").order_by("dataset", "pk"),
        "has_epochs": not (model.is_listener and model.start_id),
        "usable": model.summary is not None or not job.stranded,
    }
    status = 400 if form.errors else 200
    return render(request, "console/speakers/model.html", context | _history(model), status=status)


def _history(model: TrainedModel) -> dict[str, Any]:
    try:
        manifest = read_manifest(model.folder)
    except GeneratorError as error:
        return {"damage": on_page(error)}
    if manifest is None:
        return {}
    kept, epochs = manifest.best.epoch if manifest.best else None, model.settings["epochs"]
    curves = [
        curve(title, {each.epoch: getattr(each, name) for each in manifest.history}, epochs, kept)
        for name, title in CURVES.items()
    ]
    return {"history": manifest.history, "kept": kept, "curves": [each for each in curves if each]}
