"""Starting a design from a preset, a file or another study, and saving it as a draft."""

import json
from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from evalsite.console.accounts.roles import researchers_only
from evalsite.console.drafts.designs import (
    as_asked,
    as_typed,
    design_from,
    free_name,
    pictures_by_split,
    version_of,
    with_flexible_batch,
)
from evalsite.console.drafts.forms import DesignForm
from evalsite.console.drafts.planned import COUNTS, as_planned, planned_in
from evalsite.console.drafts.presets import preset_for, presets
from evalsite.console.drafts.views.draft import of_draft
from evalsite.console.kinds import design_types
from evalsite.console.pages import Form, errors_flashed, errors_shown, subject_named
from evalsite.corpus.lookup import require
from evalsite.corpus.models import HUMAN, Dataset, Picture
from evalsite.crowd.design_file import keys_in
from evalsite.crowd.lifecycle import save_draft, with_systems_named
from evalsite.crowd.models import Subject
from evalsite.errors import InputError
from evalsite.inventory.subjects import SubjectItem

LARGEST_FILE = 2_000_000


def _showable() -> QuerySet[Dataset]:
    pictures = Picture.objects.filter(dataset=OuterRef("pk")).exclude(file="")
    return Dataset.objects.filter(Exists(pictures)).order_by("name")


class StartForm(Form):
    preset = forms.ChoiceField(choices=lambda: [(name, each.title) for name, each in presets().items()])
    dataset = forms.ModelChoiceField(_showable(), empty_label=None, help_text="Those with pictures.")

    def clean(self) -> None:
        dataset, preset = self.cleaned_data.get("dataset"), self.cleaned_data.get("preset")
        needs_texts = not preset or design_types()[presets()[preset].task].needs_texts
        if dataset and needs_texts and not pictures_by_split(dataset):
            self.add_error("dataset", "It has no expressions to judge yet. A game can collect some.")


class FileForm(Form):
    file = forms.FileField(label="Study or game file", widget=forms.FileInput({"accept": ".toml"}))


@researchers_only
def new(request: HttpRequest) -> HttpResponse:
    if "copy" in request.GET and request.method != "POST":
        original = subject_named(request.GET["copy"])
        keys = as_asked(original.labelled_design) | {"name": free_name(f"{original.name[:90]}-copy")}
        return _form_page(request, _filled(original.dataset, keys))
    loads = request.method == "POST" and "preset" not in request.POST
    upload = FileForm(request.POST, request.FILES) if loads else FileForm()
    if upload.is_valid():
        with errors_shown(upload, "file"):
            return _form_page(request, _loaded(upload.cleaned_data["file"]))
    asked = request.POST if request.method == "POST" else request.GET
    start = StartForm(asked if "preset" in asked else None, initial={"dataset": request.GET.get("dataset")})
    planned = planned_in(request.GET)
    if start.is_valid():
        preset, dataset = presets()[start.cleaned_data["preset"]], start.cleaned_data["dataset"]
        if request.method == "POST":
            return _save(request, DesignForm(preset.task, dataset, request.POST, files=request.FILES))
        counts = {key: count for key in COUNTS if (count := planned.get(f"plan_{key}"))}
        keys, hints = preset_for(preset, dataset, **counts)
        keys, hints = as_planned(keys, hints, planned)
        form = _filled(dataset, keys)
        for key in hints.keys() & form.fields.keys():
            form.fields[key].help_text = hints[key]
        return _form_page(request, form)
    types = presets()
    context = {"start": start, "upload": upload, "types": types, "has_data": _showable().exists()}
    context |= {"chosen": asked.get("preset", asked.get("task", next(iter(types)))), "planned": planned}
    return render(request, "console/drafts/new.html", context)


@of_draft
def edit(request: HttpRequest, draft: Subject) -> HttpResponse:
    if request.method == "POST":
        # Stimuli may have been dropped since the form was opened.
        sent = request.POST.copy()
        sent["dropped"] = json.dumps(draft.design.get("dropped", []))
        form = DesignForm(draft.design["task"], draft.dataset, sent, files=request.FILES)
        is_stale = sent.get("version") != version_of(draft.design)
        return _conflict(request, form, draft) if is_stale else _save(request, form, draft)
    keys = as_asked(draft.design) | {"version": version_of(draft.design)}
    return _form_page(request, _filled(draft.dataset, keys), draft)


def _conflict(request: HttpRequest, form: DesignForm, draft: Subject) -> HttpResponse:
    """Keep what was typed in a form that is older than the draft, and say where the two differ."""
    typed = as_typed(design) if (design := form.design()) else {}
    differing = [
        form[key].label if key in form.fields else key.capitalize()
        for key in typed
        if typed[key] != draft.design.get(key, typed[key])
    ]
    context = {"form": form, "draft": draft, "newer": version_of(draft.design), "differing": differing}
    return render(request, "console/drafts/form.html", context, status=409)


def _filled(dataset: Dataset, keys: Mapping[str, Any]) -> DesignForm:
    return DesignForm(keys["task"], dataset, keys=keys)


def _loaded(file: Any) -> DesignForm:
    if file.size > LARGEST_FILE:
        raise InputError("This is too large to be a study or game file.")
    design = design_from(keys_in(file.read()))
    if (dataset := _showable().filter(name=design.dataset).first()) is None:
        raise InputError(f"There is no dataset {design.dataset!r} with pictures. Upload it under Data first.")
    # The form has no tick for these, and would leave them out without a word.
    if absent := sorted(set(design.splits) - set(pictures_by_split(dataset))):
        raise InputError(f"splits: {dataset} has no pictures for {', '.join(absent)}.")
    design = with_systems_named(design)
    for system in design.systems:
        require("system", system, [HUMAN, *dataset.systems.values_list("name", flat=True)], f" in {dataset}")
    return _filled(dataset, as_typed(design))


def _save(request: HttpRequest, form: DesignForm, earlier: Subject | None = None) -> HttpResponse:
    if design := form.design():
        with errors_shown(form):
            is_new_name = earlier is None or earlier.name != design.name
            if is_new_name and free_name(design.name) != design.name:
                raise InputError("There is already a study or a game of this name.", field="name")
            name = earlier.name if earlier else design.name
            keeps_batch = earlier and earlier.design.get("batch") == form.cleaned_data.get("batch")
            kept = (with_flexible_batch(design) if keeps_batch else design).model_copy(update={"name": name})
            save_draft(kept, earlier)
            if name != design.name:
                with errors_flashed(request):
                    SubjectItem(subject_named(name)).rename(design.name)
                    name = design.name
            messages.success(request, "The draft is saved. Nobody can join until you open it.")
            return redirect("draft", name)
    return _form_page(request, form, earlier)


def _form_page(request: HttpRequest, form: DesignForm, draft: Subject | None = None) -> HttpResponse:
    return render(request, "console/drafts/form.html", {"form": form, "draft": draft})
