"""Automatic scores as a page and its files. What would be slow is left to a job."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django import forms
from django.db.models import Exists, OuterRef
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_safe

from analysis.messages import UserError, on_page
from analysis.scores.registry import optional_metrics, switched_on
from evalsite.audit.log import record
from evalsite.console.data.views.downloads import queue_once
from evalsite.console.pages import Form, attachment, errors_shown
from evalsite.console.results.responses import report_file, report_page
from evalsite.console.speakers.listener_fields import chosen_listener, listener_fields
from evalsite.corpus.lookup import splits_among
from evalsite.corpus.models import HUMAN, Dataset, Expression
from evalsite.jobs.listeners.registry import find_listener
from evalsite.jobs.listeners.resolving import Resolver
from evalsite.jobs.models import Job
from evalsite.jobs.submit import submit
from evalsite.jobs.submit_listening import forecast_in_words, listening_job, require_scorable

if TYPE_CHECKING:
    from analysis.scores.report import ScoreReport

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
        self.dataset = dataset
        self.listening = listener_fields(
            dataset, "listener", "Model listener", "Adds how often it finds the target."
        )
        self.fields |= self.listening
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

    def query(self) -> str:
        listener = {name: self.cleaned_data[name] for name in self.listening if self.cleaned_data[name]}
        return _query(*self.choice()) + f"&{urlencode(listener)}" * ("listener" in listener)

    @cached_property
    def resolver(self) -> Resolver | None:
        from evalsite.corpus.system_scores import texts_to_score

        name, endpoint = chosen_listener(self.cleaned_data, "listener")
        if not name:
            return None
        listener = find_listener(self.dataset, name, endpoint)
        require_scorable(
            found := Resolver(listener, self.dataset, texts_to_score(self.dataset, *self.choice()[:2]))
        )
        return found

    def report(self) -> "ScoreReport | None":
        """Give the scores, unless they need a job."""
        from evalsite.corpus.score_cache import quick_scores

        if self.resolver and self.resolver.pending:
            return None
        return quick_scores(self.dataset, *self.choice(), self.resolver.scorer if self.resolver else None)


def _query(names: Sequence[str], split: str, optional: Sequence[str]) -> str:
    return urlencode({"system": names, "split": split} | dict.fromkeys(optional, "on"), doseq=True)


def scores_address(dataset: Dataset, names: Sequence[str], split: str, optional: Sequence[str] = ()) -> str:
    return f"{reverse('scores', args=[dataset.pk])}?{_query(names, split, optional)}"


def page(request: HttpRequest, key: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=key)
    form, report = ScoresForm(dataset, request.GET), None
    context = {"dataset": dataset, "form": form}
    if form.is_valid():
        with errors_shown(form, "system"):
            report = form.report()
        for name, metric in form.optional.items():
            if report is None and form.cleaned_data[name] and (problem := metric.problem()):
                form.add_error(name, on_page(problem))
    if form.is_valid() and report is None and request.method == "POST":
        with errors_shown(form):
            return redirect("job", _ask(dataset, form).pk)
    if not form.is_valid():
        return render(request, TEMPLATE, context, status=400 if form.is_bound else 200)
    if report is None:
        labels = [metric.label for metric in form.optional.values()]
        labels += ["a listener"] * bool(form.resolver)
        slow = {
            "slow": True,
            "slow_metrics": labels,
            "forecast": form.resolver and forecast_in_words(form.resolver),
        }
        return render(request, TEMPLATE, context | slow)
    # The shared parts put `study.name` in the address of a file.
    files = {"study": {"name": key}, "file_route": "scores-file", "query": form.query()}
    return report_page(request, report, TEMPLATE, context | files | {"few": len(form.choice()[0]) <= 4})


@require_safe
def file(request: HttpRequest, key: int, part: str, format: str) -> HttpResponse:
    from analysis.spreadsheet import csv_bytes

    dataset = get_object_or_404(Dataset, pk=key)
    form = ScoresForm(dataset, request.GET)
    try:
        report = form.report() if form.is_valid() else None
    except UserError as error:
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
    asked["next"] = f"{reverse('scores', args=[dataset.pk])}?{form.query()}"
    title = f"Score {names[0] if len(names) == 1 else f'{len(names)} systems'} on {dataset} {split}"
    if form.resolver:
        job = submit(listening_job(form.resolver, title, asked, "auto", queue=True))
        record("", f"Asked for job {job.pk}: {job.title}.")
        return job
    return queue_once(Job.Kind.SCORE, title, asked)
