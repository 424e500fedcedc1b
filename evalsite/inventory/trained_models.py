"""Renaming and deleting a trained model."""

from collections.abc import Collection, Iterable

from django.conf import settings
from django.db.models import Model, Q, QuerySet

from evalsite.corpus.expression_scores import forget_scorers
from evalsite.corpus.models import Dataset, ExpressionScore, Scorer, System
from evalsite.corpus.names import check_name
from evalsite.crowd.subjects import kinds
from evalsite.experiments.models import Experiment
from evalsite.inventory import leftovers, links
from evalsite.inventory.item import Deletion, Item, amounts, at_work, delete_rows, named, take_name
from evalsite.jobs.models import Job, TrainedModel
from evalsite.jobs.withdrawal import made_by
from evalsite.storage.locks import Lock
from evalsite.studies.models import Study


class ModelItem(Item[TrainedModel]):
    on_renaming = "The systems that it generated or reranked keep their names, and name it in their origin."

    @property
    def title(self) -> str:
        return f"the model {self.name!r} of {self.row.dataset}"

    def deletion(self) -> Deletion:
        systems = systems_by([self.row])
        notes = [f"What it generated stays: {each}." for each in named("system", systems)]
        notes += self._on_experiments("whose next run trains it again")
        results = ExpressionScore.objects.filter(scorer__source=self.row.key).count()
        goes = amounts({"job": len(self._jobs()), "stored result": results})
        return Deletion(["its checkpoints", *goes], notes, self.obstacles())

    def obstacles(self, gone: Collection[Model] = ()) -> list[str]:
        """Say what would stand in the way of deleting it, once these jobs, systems and models have gone."""
        later = [each for each in TrainedModel.objects.filter(start=self.row) if each not in gone]
        systems = [each for each in systems_by([self.row]) if each not in gone]
        return [
            *(f"It is the start of {each}, to be deleted first." for each in named("model", later)),
            *at_work(job for job in self._jobs() if job not in gone),
            *needed_for_erasure(self.row.dataset, [self.row], systems),
        ]

    def _jobs(self) -> list[Job]:
        return list(self.row.jobs.order_by("pk")) + self._experiments_jobs()

    def _experiments(self) -> list[Experiment]:
        return links.experiments_on(self.row.dataset, "model", self.name)

    def _lock_around(self) -> None:
        Lock.NAMES.take_alone()

    def _set_name(self, new: str) -> None:
        check_name("model", new)
        take_name(self.row, new, self.row.dataset.trained_models.all(), f"model of {self.row.dataset}")
        _rename_in_origins(self.row, new)

    def _remove(self) -> None:
        links.remove_jobs(self._jobs())
        remove_models([self.row], with_features=False)


def started_elsewhere(dataset: Dataset) -> list[str]:
    """Say which models of other datasets were begun from this one's, and so keep it from being deleted."""
    later = TrainedModel.objects.filter(start__dataset=dataset).exclude(dataset=dataset).order_by("pk")
    return [
        f"Its model {each.start} is the start of the model {each} of {each.dataset}, to be deleted first."
        for each in later
    ]


def systems_by(models: Collection[TrainedModel]) -> QuerySet[System]:
    return System.objects.filter(Q(Q(pk__in=[]), *map(made_by, models), _connector=Q.OR))


def needed_for_erasure(
    dataset: Dataset, models: Collection[TrainedModel], systems: Iterable[System]
) -> list[str]:
    """Say why models of a game's players' texts must stay while these systems or a study have their outputs.

    Only a model's vocabulary tells which of its outputs have a word that a player has withdrawn.
    """
    makers = {(model.name, dataset.name) for model in models}
    studies = [
        name
        for name, origins in Study.objects.values_list("name", "origins")
        if any((origin.get("model"), origin.get("trained_on")) in makers for origin in origins.values())
    ]
    holders = named("system", systems) or [phrase for name in studies for phrase in named("study", [name])]
    if not holders or not any(
        dataset in kind.harvests(each) for kind in kinds() for each in kind.model.with_reports()
    ):
        return []
    return [
        f"A game's players wrote {dataset}, and if one withdraws, it is needed to find their words in "
        f"{each}. Delete what was generated first."
        for each in holders
    ]


def remove_models(models: Collection[TrainedModel], *, with_features: bool) -> None:
    """Delete models that have no jobs left. Cached features go if asked for, or with their last user."""
    for model in models:
        _rename_in_origins(model, links.DELETED.format(model.name))
    forget_scorers(Scorer.objects.filter(source__in=[each.key for each in models]))
    delete_rows(TrainedModel.objects.filter(pk__in=[each.pk for each in models]))
    leftovers.note(paths=[each.folder for each in models])
    if any(each.needs_pictures for each in models) and (
        with_features or not any(each.needs_pictures for each in TrainedModel.objects.all())
    ):
        leftovers.note(paths=[settings.HOME / leftovers.FEATURES])


def _rename_in_origins(model: TrainedModel, new: str) -> None:
    links.rewrite_origins({"model": model.name, "trained_on": model.dataset.name}, {"model": new})
    links.rewrite_origins({"reranker": model.key}, {"reranked_by": new})
    Scorer.objects.filter(source=model.key).update(name=new)
