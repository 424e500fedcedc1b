"""Automatic scores as a page and its files. What would be slow is left to a job."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.db.models import Exists, OuterRef
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_safe

from analysis.messages import on_page
from analysis.scores.registry import optional_metrics, switched_on
from evalsite.console.data.views.downloads import queue_once
from evalsite.console.pages import Form, attachment, errors_shown
from evalsite.console.results.responses import report_file, report_page
from evalsite.corpus.lookup import splits_among
from evalsite.corpus.models import HUMAN, Dataset, Expression
from evalsite.errors import InputError
from evalsite.jobs.models import Job

TEMPLATE = "console/speakers/scores.html"


class ScoresForm(Form):
    system = forms.MultipleChoiceField(
        label="Systems", widget=forms.CheckboxSelectMultiple, error_messages={"required": "Choose a system."}
    )
    split = forms.ChoiceField()

    def __init__(self, dataset: Dataset, given: Any) -> None:
        super().__init__(given if "split" in given else None, initial={"system": given.getlist("system")})
        self.names = list(dataset.systems.order_by("name").values_list("name", flat=True))
        spoken = dataset.targets.filter(Exists(Expression.objects.filter(target=OuterRef("pk"))))
        splits = splits_among(spoken)
        self.offer("system", [*self.names, HUMAN])
        self.offer("split", splits)
        self.initial["split"] = next((split for split in splits if split not in ("train", "val")), None)
        self.optional = {metric.name: metric for metric in optional_metrics()}
        for name, metric in self.optional.items():
            self.fields[name] = forms.BooleanField(
                label=f"Add {metric.label}",
                required=False,
                help_text=f"It starts {metric.needs}, and is slower.",
            )

    def choice(self) -> tuple[list[str], str, tuple[str, ...]]:
        data = self.cleaned_data
        return list(dict.fromkeys(data["system"])), data["split"], switched_on(data)


def _query(names: Sequence[str], split: str, optional: Sequence[str]) -> str:
    return urlencode({"system": names, "split": split} | dict.fromkeys(optional, "on"), doseq=True)


def scores_address(dataset: Dataset, names: Sequence[str], split: str, optional: Sequence[str] = ()) -> str:
    return f"{reverse('scores', args=[dataset.pk])}?{_query(names, split, optional)}"


def page(request: HttpRequest, key: int) -> HttpResponse:
    from evalsite.corpus.score_cache import quick_scores

    dataset = get_object_or_404(Dataset, pk=key)
    form, report = ScoresForm(dataset, request.GET), None
    context = {"dataset": dataset, "form": form}
    if form.is_valid():
        with errors_shown(form, "system"):
            report = quick_scores(dataset, *form.choice())
        for name, metric in form.optional.items():
            if report is None and form.cleaned_data[name] and (problem := metric.problem()):
                form.add_error(name, on_page(problem))
    if not form.is_valid():
        return render(request, TEMPLATE, context, status=400 if form.is_bound else 200)
    if report is None:
        if request.method == "POST":
            return redirect("job", _ask(dataset, form).pk)
        labels = [metric.label for metric in form.optional.values()]
        return render(request, TEMPLATE, context | {"slow": True, "slow_metrics": labels})
    # The shared parts put `study.name` in the address of a file.
    files = {"study": {"name": key}, "file_route": "scores-file", "query": _query(*form.choice())}
    return report_page(request, report, TEMPLATE, context | files | {"few": len(form.choice()[0]) <= 4})


@require_safe
def file(request: HttpRequest, key: int, part: str, format: str) -> HttpResponse:
    from analysis.spreadsheet import csv_bytes
    from evalsite.corpus.score_cache import quick_scores

    dataset = get_object_or_404(Dataset, pk=key)
    form = ScoresForm(dataset, request.GET)
    try:
        report = quick_scores(dataset, *form.choice()) if form.is_valid() else None
    except InputError as error:
        raise Http404 from error
    if report is None:
        raise Http404
    name = f"{dataset.name}-{form.cleaned_data['split']}"
    if (part, format) != ("item_scores", "csv"):
        return report_file(report, name, part, format)
    return attachment(csv_bytes(report.items), f"{name}-{part}.csv", "text/csv")


def _ask(dataset: Dataset, form: ScoresForm) -> Job:
    """Queue the job that works these scores out, unless it is queued already."""
    names, split, optional = form.choice()
    asked: dict[str, Any] = {"dataset": dataset.name, "names": names, "split": split}
    asked |= {name: name in optional for name in form.optional}
    asked["next"] = scores_address(dataset, names, split, optional)
    title = f"Score {names[0] if len(names) == 1 else f'{len(names)} systems'} on {dataset} {split}"
    return queue_once(Job.Kind.SCORE, title, asked)
