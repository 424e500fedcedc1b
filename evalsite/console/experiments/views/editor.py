"""Writing an experiment's file, seeing what it would queue, and starting it."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from evalsite.console.accounts.roles import researchers_only
from evalsite.console.experiments.forms import FileForm, RecipeForm, TextForm
from evalsite.console.experiments.stages import stages_of
from evalsite.console.experiments.views.progress import device_of, queued_in_words
from evalsite.console.pages import errors_shown, sent_with
from evalsite.errors import InputError
from evalsite.experiments import files, submit
from evalsite.experiments.models import Experiment
from evalsite.experiments.progress import Progress
from evalsite.experiments.recipes import recipe_text
from evalsite.experiments.steps.base import Conflict
from evalsite.inventory.experiments import replace
from evalsite.jobs.examples import usable_datasets
from evalsite.storage.caches import key_of

TEMPLATE = "console/experiments/editor.html"


@researchers_only
def new(request: HttpRequest) -> HttpResponse:
    """Ask for a paper or a file, and open the editor on its text."""
    upload = FileForm(*sent_with(request))
    if upload.is_valid():
        with errors_shown(upload, "file"):
            return _editor(request, TextForm({"text": _text_in(upload.cleaned_data["file"])}))
    datasets = list(usable_datasets())
    alone = {"dataset": datasets if len(datasets) == 1 else []}
    recipe = RecipeForm(request.GET if "paper" in request.GET else None, initial=alone)
    if recipe.is_valid():
        paper, chosen, size = (recipe.cleaned_data[name] for name in ("paper", "dataset", "size"))
        with errors_shown(recipe):
            text = recipe_text(paper, [each.name for each in chosen], size)
            return _editor(request, TextForm(initial={"text": text}))
    context = {"recipe": recipe, "upload": upload, "has_data": datasets}
    status = 400 if recipe.errors or upload.errors else 200
    return render(request, "console/experiments/new.html", context, status=status)


def _text_in(file: Any) -> str:
    """Read an upload as text. A mistake in it is left for the editor, where it can be put right."""
    content = file.read(files.LARGEST + 1)
    if len(content) > files.LARGEST:
        raise InputError("This is too large to be an experiment file.")
    try:
        return str(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError("This is not UTF-8 text. Save it as UTF-8.") from error


@researchers_only
def edit(request: HttpRequest, key: int | None = None) -> HttpResponse:
    experiment = None if key is None else get_object_or_404(Experiment, pk=key)
    stored = experiment and {
        "text": experiment.text,
        "version": key_of(experiment.text),
        "device": device_of(experiment),
    }
    return _editor(request, TextForm(request.POST or None, initial=stored), experiment)


def _editor(request: HttpRequest, form: TextForm, experiment: Experiment | None = None) -> HttpResponse:
    """Check the file and show its plan, or start it if that very plan has been shown and agreed to."""
    context: dict[str, Any] = {"form": form, "experiment": experiment}
    if form.is_valid():
        with errors_shown(form, "text"):
            try:
                run = _Run(form, request.POST.get("replace", ""))
                if request.POST.get("agreed", "").startswith(run.seal):
                    now = run.ask(dry_run=False)
                    messages.success(request, queued_in_words(now))
                    return redirect("experiment", now.experiment.pk)
                context |= run.plan() | {"is_changed": "agreed" in request.POST}
            except submit.Conflicting as error:
                context |= {"conflicts": error.conflicts, "replace": _seal_of(error.conflicts)}
    refused = form.errors or ("conflicts" in context and "now" not in context)
    return render(request, TEMPLATE, context, status=400 if refused else 200)


def _seal_of(conflicts: Sequence[Conflict]) -> str:
    return key_of([(each.row.pk, str(each)) for each in conflicts])


class _Run:
    """A request to run a file. `replace` is the seal of the stored things that may be deleted for it."""

    def __init__(self, form: TextForm, replace: str) -> None:
        self.text, self.device = form.cleaned_data["text"], form.cleaned_data["device"]
        self.name, self.replace = files.parse(self.text).name, replace
        self.namesake = Experiment.objects.filter(name=self.name).first()
        stored = self.namesake.text if self.namesake else self.text
        self.overwrites = stored != self.text and key_of(stored) != form.cleaned_data["version"]
        self.seal = key_of(self.text) + key_of(stored) * self.overwrites
        """Stands for what its plan says. Once it has started, a second click agrees to no less."""
        self.deleted: Sequence[Conflict] = ()

    def plan(self) -> dict[str, Any]:
        now = self.ask(dry_run=True)
        return {
            **{"run": self, "now": now, "stages": stages_of(now.steps)},
            "jobs": sum(not step.stored for step in now.steps),
            "remarks": [step for step in now.steps if step.note],
            **({"conflicts": self.deleted, "replace": self.replace} if self.deleted else {}),
        }

    def ask(self, *, dry_run: bool) -> Progress:
        try:
            return (submit.preview if dry_run else submit.request)(self.text, (), self.device)
        except submit.Conflicting as error:
            if _seal_of(error.conflicts) != self.replace:
                raise
            self.deleted = error.conflicts
        return replace(self.deleted, self.text, (), self.device, dry_run=dry_run)
