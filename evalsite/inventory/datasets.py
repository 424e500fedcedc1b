"""Renaming and deleting a dataset."""

from evalsite.corpus.expression_scores import forget_scorers
from evalsite.corpus.models import Dataset, Expression, Object, Reference
from evalsite.corpus.names import check_name
from evalsite.experiments.models import Experiment
from evalsite.inventory import leftovers, links, trained_models
from evalsite.inventory.item import Deletion, Item, amounts, at_work, delete_rows, named, take_name
from evalsite.inventory.subjects import remove_subject
from evalsite.jobs.models import Job
from evalsite.storage.locks import Lock


class DatasetItem(Item[Dataset]):
    on_renaming = "Drafts, studies, games and models follow it, and no result changes."

    @property
    def title(self) -> str:
        return f"the dataset {self.name!r}"

    def deletion(self) -> Deletion:
        dataset, subjects = self.row, links.subjects_on(self.row)
        models = list(dataset.trained_models.all())
        counts = {"picture": dataset.pictures.count(), "target": dataset.targets.count()}
        goes = amounts(counts | {"reference": Reference.objects.filter(target__dataset=dataset).count()})
        goes += named("system", dataset.systems.all()) + named("model", models)
        goes += named("draft", links.drafts_among(subjects))
        notes = ["Picture files that another dataset has too are kept."]
        if any(each.needs_pictures for each in models):
            notes.append("The cached features of all pictures go too, and are extracted again when needed.")
        notes += self._on_experiments("and cannot be run without it")
        obstacles = (
            links.resting_on(subjects) + at_work(self._jobs()) + trained_models.started_elsewhere(dataset)
        )
        elsewhere = trained_models.systems_by(models).exclude(dataset=dataset)
        return Deletion(
            goes, notes, obstacles + trained_models.needed_for_erasure(dataset, models, elsewhere)
        )

    def _jobs(self) -> list[Job]:
        imports = links.jobs_named(Job.Kind.IMPORT_DATASET, [self.name])
        return jobs_using(self.row) + imports + self._experiments_jobs()

    def _experiments(self) -> list[Experiment]:
        return links.experiments_on(self.row)

    def _lock_around(self) -> None:
        Lock.NAMES.take_alone()
        links.lock_subjects_on(self.row)

    def _set_name(self, new: str) -> None:
        check_name("dataset", new)
        take_name(self.row, new, Dataset.objects.all(), "dataset")
        for draft in links.drafts_among(links.subjects_on(self.row)):
            links.change(draft, design=draft.design | {"dataset": new})
        for job in links.jobs_on(self.row):
            if job.arguments.get("dataset") == self.name:
                Job.objects.filter(pk=job.pk).update(arguments=job.arguments | {"dataset": new})
        links.rewrite_origins({"trained_on": self.name}, {"trained_on": new})

    def _remove(self) -> None:
        links.remove_jobs(self._jobs())
        for draft in links.subjects_on(self.row):
            remove_subject(draft)
        trained_models.remove_models(list(self.row.trained_models.all()), with_features=True)
        remove_contents(self.row)
        delete_rows(Dataset.objects.filter(pk=self.row.pk))


def jobs_using(dataset: Dataset) -> list[Job]:
    drafts = [each.name for each in links.subjects_on(dataset)]
    return links.jobs_on(dataset) + links.openings_of(drafts)


def remove_contents(dataset: Dataset) -> None:
    """Delete all that the dataset holds, and leave its own row."""
    leftovers.note(dataset.pictures.values_list("file", flat=True))
    forget_scorers(dataset.scorers.all())
    delete_rows(
        Expression.objects.filter(system__dataset=dataset),
        dataset.systems.all(),
        dataset.erased_texts.all(),
        Reference.objects.filter(target__dataset=dataset),
        dataset.targets.all(),
        Object.objects.filter(picture__dataset=dataset),
        dataset.pictures.all(),
    )
    links.rewrite_origins({"trained_on": dataset.name}, {"trained_on": links.DELETED.format(dataset.name)})
