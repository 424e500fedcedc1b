"""Narrowing the lists of jobs and models, to which one experiment can add hundreds of rows."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.db.models import Q, QuerySet

from evalsite.console.pages import Form
from evalsite.experiments.models import Experiment
from evalsite.jobs.models import Job, TrainedModel

NO_EXPERIMENT = "none"


class ExperimentFilter(Form):
    """Offers each experiment. A value that it does not know narrows nothing."""

    def __init__(self, given: Any) -> None:
        super().__init__(given)
        self.experiments = {str(each.pk): each for each in Experiment.objects.defer("text").order_by("name")}
        named = [(key, each.name) for key, each in self.experiments.items()]
        choices = [("", "Any"), (NO_EXPERIMENT, "Outside experiments"), *named]
        if self.experiments:
            self.fields["experiment"] = forms.ChoiceField(choices=choices, required=False)

    def chosen(self, name: str) -> str:
        self.is_valid()
        return str(self.cleaned_data.get(name, ""))


class JobFilter(ExperimentFilter):
    state = forms.ChoiceField(choices=[("", "Any"), *Job.State.choices], required=False)

    def narrow(self, jobs: QuerySet[Job]) -> QuerySet[Job]:
        if state := self.chosen("state"):
            jobs = jobs.filter(state=state)
        if key := self.chosen("experiment"):
            jobs = jobs.filter(experiments=self.experiments.get(key))
        return jobs


class ModelFilter(ExperimentFilter):
    def narrow(self, models: QuerySet[TrainedModel]) -> QuerySet[TrainedModel]:
        if (key := self.chosen("experiment")) == NO_EXPERIMENT:
            return models.exclude(_models_of(self.experiments.values()))
        return models.filter(_models_of([self.experiments[key]])) if key else models

    def experiments_of(self, model: TrainedModel) -> list[Experiment]:
        uses = ((each, each.uses.get(model.dataset.name, {})) for each in self.experiments.values())
        return [each for each, names in uses if model.name in names.get("model", ())]


def _models_of(experiments: Iterable[Experiment]) -> Q:
    uses = (pair for each in experiments for pair in each.uses.items())
    either = (Q(dataset__name=dataset, name__in=names["model"]) for dataset, names in uses)
    return Q(Q(pk__in=[]), *either, _connector=Q.OR)
