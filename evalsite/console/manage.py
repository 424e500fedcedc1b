"""The page on which a dataset, system, model, experiment or study is renamed, archived or deleted."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from evalsite.console.accounts.roles import researchers_only
from evalsite.console.pages import Form, errors_flashed, errors_shown, found_or_404
from evalsite.corpus.models import Dataset, System
from evalsite.crowd.models import Reported
from evalsite.experiments.models import Experiment
from evalsite.inventory.datasets import DatasetItem
from evalsite.inventory.experiments import ExperimentItem
from evalsite.inventory.item import Item
from evalsite.inventory.subjects import item_of
from evalsite.inventory.systems import SystemItem
from evalsite.inventory.trained_models import ModelItem
from evalsite.jobs.models import TrainedModel


class RenameForm(Form):
    name = forms.CharField(label="New name", max_length=100)


@researchers_only
def dataset(request: HttpRequest, key: int) -> HttpResponse:
    item = DatasetItem(get_object_or_404(Dataset, pk=key))
    return _page(request, item, reverse("dataset", args=[key]), reverse("datasets"))


@researchers_only
def system(request: HttpRequest, key: int) -> HttpResponse:
    item = SystemItem(get_object_or_404(System, pk=key))
    back = reverse("dataset", args=[item.row.dataset_id])
    return _page(request, item, back, back)


@researchers_only
def model(request: HttpRequest, key: int) -> HttpResponse:
    item = ModelItem(get_object_or_404(TrainedModel, pk=key))
    return _page(request, item, reverse("model", args=[key]), reverse("models"))


@researchers_only
def experiment(request: HttpRequest, key: int) -> HttpResponse:
    item = ExperimentItem(get_object_or_404(Experiment, pk=key))
    return _page(request, item, reverse("experiment", args=[key]), reverse("experiments"))


@researchers_only
def study(request: HttpRequest, name: str) -> HttpResponse:
    item = item_of(found_or_404(name, Reported))
    if "archive" in request.POST:
        with errors_flashed(request):
            messages.success(request, item.archive(request.POST["archive"] == "yes"))
            return redirect("studies")
    back = reverse("studies", query={"archived": 1} if item.row.archived else {})
    return _page(request, item, back, back, can_archive=True)


def _page(request: HttpRequest, item: Item[Any], back: str, above: str, **more: bool) -> HttpResponse:
    """Show the page, or act. A rename leads `back`, and a deletion to the page `above` that."""
    form = RenameForm(request.POST if "name" in request.POST else None, initial={"name": item.name})
    if form.is_valid():
        with errors_shown(form, "name"):
            messages.success(request, item.rename(form.cleaned_data["name"]))
            return redirect(back)
    elif seal := request.POST.get("delete"):
        with errors_flashed(request):
            messages.success(request, item.delete(seal))
            return redirect(above)
    deletion = item.deletion()
    context = {"item": item, "form": form, "deletion": deletion, "seal": item.seal(deletion), "back": back}
    return render(request, "console/manage.html", context | more)
