"""What a dataset's and a model's pages say of erased texts."""

from django import template

from evalsite.corpus.models import Dataset
from evalsite.corpus.withdrawal import erased_from
from evalsite.jobs.models import TrainedModel
from evalsite.jobs.withdrawal import datasets_with_erasures, remains_of, trained_on_erased

register = template.Library()


@register.simple_tag
def erasures_in(dataset: Dataset) -> str:
    return " ".join([lost, *remains_of(dataset)]) if (lost := erased_from(dataset)) else ""


@register.simple_tag
def erased_sources(model: TrainedModel) -> list[Dataset]:
    """The datasets that have lost references which the model learnt from."""
    return [dataset for dataset in datasets_with_erasures() if model in trained_on_erased(dataset)]
