"""What a home holds, as plain rows."""

from collections.abc import Callable
from typing import Any

from django.db.models import Count

from analysis.writeup.origins import summary_of
from evalsite.corpus.models import Dataset, System
from evalsite.crowd.models import Reported
from evalsite.crowd.subjects import models_of
from evalsite.experiments.models import Experiment
from evalsite.experiments.progress import progress_of
from evalsite.jobs.models import TrainedModel

Rows = list[dict[str, Any]]


def datasets() -> Rows:
    return [
        {"name": each.name, "pictures": each.pictures.count(), "targets": each.targets.count()}
        | {"systems": each.systems.count(), "models": each.trained_models.count()}
        | {"created": each.created_at.date().isoformat()}
        for each in sorted(Dataset.objects.all(), key=str)
    ]


def systems() -> Rows:
    found = System.objects.select_related("dataset").annotate(size=Count("expressions"))
    return [
        {"name": each.name, "dataset": each.dataset.name, "expressions": each.size, "origin": origin_of(each)}
        | {"created": each.created_at.date().isoformat()}
        for each in sorted(found, key=lambda each: (each.dataset.name, each.name))
    ]


def origin_of(system: System) -> str:
    origin = system.origin
    if "model" in origin:
        maker = f"The model {origin['model']}"
    else:
        maker = f"The speaker {origin['speaker']}" if "speaker" in origin else "Imported"
    return (f"{maker}, {origin['decoder']}" if origin.get("decoder") else maker) + summary_of(origin)


def models() -> Rows:
    found = TrainedModel.objects.select_related("dataset")
    return [
        {"name": each.name, "dataset": each.dataset.name, "trained": each.summary is not None}
        | {"kind": "listener" if each.is_listener else "speaker"}
        | {"created": each.created_at.date().isoformat()}
        for each in sorted(found, key=lambda each: (each.dataset.name, each.name))
    ]


def studies() -> Rows:
    """List studies, games and imported judgments, archived or not."""
    found = [each for model in models_of(Reported) for each in model.listed()]
    return [
        {"name": each.name, "kind": each.noun, **each.listing}
        | {"archived": each.archived, "created": each.created_at.date().isoformat()}
        for each in sorted(found, key=str)
    ]


def experiments() -> Rows:
    return [
        {"name": now.experiment.name, "state": now.state, "done": now.counts["done"], "steps": len(now.steps)}
        | {"created": now.experiment.created_at.date().isoformat()}
        for now in map(progress_of, sorted(Experiment.objects.all(), key=str))
    ]


LISTS: dict[str, Callable[[], Rows]] = {each.__name__: each for each in (datasets, systems, models, studies)}
