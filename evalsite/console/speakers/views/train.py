"""Starting to train a model, from nothing or from another."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from evalsite.audit.log import record
from evalsite.config.extras import install_command
from evalsite.console.accounts.roles import researchers_only
from evalsite.console.pages import errors_shown
from evalsite.console.speakers.forms import JobForm, choice_field, dataset_field, device_field, setting_field
from evalsite.errors import InputError
from evalsite.jobs.examples import known_splits, usable_datasets
from evalsite.jobs.models import TrainedModel
from evalsite.jobs.submit import has_runner
from evalsite.jobs.submit_training import ask_training
from generators.settings import INHERITED, LISTENER_NETWORK, Settings


def missing_runner() -> str | None:
    """Give the command that installs PyTorch, if no worker could run a model without it."""
    return None if has_runner(queue=True) else install_command("models")


class TrainingForm(JobForm):
    dataset = dataset_field()
    name = forms.CharField(label="Model name", max_length=100)
    train_split = choice_field("Training split", known_splits, "By default, train.")
    val_split = choice_field("Validation split", known_splits, "Chooses the best epoch. By default, val.")
    device = device_field()

    def __init__(self, given: Any, start: TrainedModel | None, **options: Any) -> None:
        super().__init__(given, **options)
        chosen = ("objective", "reward") if start else ("arch", "features", "preset")
        self.main = ("dataset", "name", *chosen, "epochs")
        unused = INHERITED if start else ("objective", "reward", "samples", "baseline", "sharpen")
        for name in Settings.model_fields:
            if name not in unused:
                self.fields[name] = setting_field(name, preselected=name in chosen)
        self.fields["epochs"].help_text = "Passes over the training targets. If empty, the preset decides."
        self.fields["weights"].help_text = "The path, on the server, of a ResNet's .safetensors or .pth file."
        self.follow_dataset(["train_split", "val_split"], start.dataset if start else None)
        if start:
            del self.fields["dataset"]
            self.fields["train_split"].help_text = f"By default, {start.train_split}."
            self.fields["val_split"].help_text = f"Chooses the best epoch. By default, {start.val_split}."


class ListenerForm(JobForm):
    """Trains a listener, or with a `start` adds SigLIP to one, perhaps on another dataset."""

    dataset = dataset_field()
    name = forms.CharField(label="Listener name", max_length=100)
    train_split = choice_field("Training split", known_splits, "By default, train.")
    val_split = choice_field("Validation split", known_splits, "By default, val.")
    device = device_field()
    features = forms.ChoiceField(
        choices=[("geometry", "Geometry"), ("siglip", "Geometry and SigLIP")],
        help_text="Geometry needs only categories and boxes. SigLIP also looks at the pictures.",
    )

    def __init__(self, given: Any, start: TrainedModel | None, **options: Any) -> None:
        super().__init__(given, **options)
        self.main = ("dataset", "name") if start else ("dataset", "name", "features")
        for name in ("seed",) if start else ("seed", *LISTENER_NETWORK):
            self.fields[name] = setting_field(name)
        self.follow_dataset(["train_split", "val_split"])
        if start:
            del self.fields["features"]
        else:
            self.fields["dropout"].help_text = "The dropout rate."

    def clean(self) -> dict[str, Any]:
        return (super().clean() or {}) | {"arch": "listener"}


@researchers_only
def train(request: HttpRequest, key: int | None = None) -> HttpResponse:
    start = None if key is None else get_object_or_404(TrainedModel, pk=key)
    listens = start.is_listener if start else request.GET.get("arch") == "listener"
    initial = {"dataset": start.dataset_id if start else request.GET.get("dataset")}
    form = (ListenerForm if listens else TrainingForm)(request.POST or None, start, initial=initial)
    if form.is_valid():
        data = form.cleaned_data
        dataset = start.dataset if start and not listens else data["dataset"]
        given = {name: data[name] for name in Settings.model_fields if data.get(name) is not None}
        how = {name: data[name] for name in ("train_split", "val_split", "device")}
        with errors_shown(form):
            # The command would take this as a request to resume, and so appear to train in no time.
            if dataset.trained_models.filter(name=data["name"], summary__isnull=False).exists():
                raise InputError(f"{dataset} has a model of this name. Choose another name.", field="name")
            how |= {"start": start.name, "start_dataset": start.dataset.name} if start else {}
            job = ask_training(dataset.name, data["name"], given, queue=True, **how)
            record("", f"Asked for job {job.pk}: {job.title}.")
            return redirect("model", job.model_id)
    context = {
        "form": form,
        "start": start,
        "listens": listens,
        "missing": missing_runner(),
        "has_data": usable_datasets().exists(),
    }
    return render(request, "console/speakers/train.html", context, status=400 if form.errors else 200)
