"""Renaming and deleting a system."""

from collections.abc import Collection

from django.db.models import Model

from evalsite.corpus.expression_scores import forget_system
from evalsite.corpus.lookup import require
from evalsite.corpus.models import HUMAN, Dataset, System
from evalsite.corpus.names import check_system_name
from evalsite.corpus.system_names import expand_systems
from evalsite.crowd.models import Subject
from evalsite.errors import InputError
from evalsite.experiments.models import Experiment
from evalsite.inventory import links
from evalsite.inventory.item import Deletion, Item, amounts, at_work, delete_rows, take_name
from evalsite.jobs.models import Job
from evalsite.storage.locks import Lock


class SystemItem(Item[System]):
    on_renaming = "Drafts follow it. Opened studies and games show the new name, and keep their digests."

    @property
    def title(self) -> str:
        return f"the system {self.name!r} of {self.row.dataset}"

    def deletion(self) -> Deletion:
        subjects = self._subjects()
        notes = [
            f"The draft {each.name!r} stays. To open it, edit it or import {self.name!r} again."
            for each in links.drafts_among(subjects)
        ]
        notes += self._on_experiments("whose next run needs it again")
        counts = {"expression": self.row.expressions.count(), "imported score": self.row.scorers.count()}
        return Deletion(amounts(counts), notes, self.obstacles())

    def obstacles(self, gone: Collection[Model] = ()) -> list[str]:
        """Say what would stand in the way of deleting it, once the jobs in `gone` have ended."""
        return links.resting_on(self._subjects()) + at_work(job for job in self._jobs() if job not in gone)

    def _subjects(self) -> list[Subject]:
        return [each for each in links.subjects_on(self.row.dataset) if self.name in each.systems]

    def _jobs(self) -> list[Job]:
        jobs = [job for job in links.jobs_on(self.row.dataset) if self.name in _systems_of(job)]
        return jobs + links.openings_of([each.name for each in self._subjects()]) + self._experiments_jobs()

    def _experiments(self) -> list[Experiment]:
        return links.experiments_on(self.row.dataset, "system", self.name)

    def _lock_around(self) -> None:
        Lock.NAMES.take_alone()
        links.lock_subjects_on(self.row.dataset)

    def _set_name(self, new: str) -> None:
        check_system_name(new)
        dataset = self.row.dataset
        take_name(self.row, new, dataset.systems.all(), f"system of {dataset}")
        dataset.erased_texts.filter(system=self.name).update(system=new)
        for subject in self._subjects():
            self._rename_in(subject, new)
        for job in self._jobs():
            if pairs := job.arguments.get("systems"):
                renamed = [[new if name == self.name else name, spec] for name, spec in pairs]
                Job.objects.filter(pk=job.pk).update(arguments=job.arguments | {"systems": renamed})

    def _rename_in(self, subject: Subject, new: str) -> None:
        names = [new if each == self.name else each for each in subject.systems]
        if subject.state == Subject.State.DRAFT:
            # It may still name a deleted system that had the new name.
            links.change(subject, design=subject.design | {"systems": list(dict.fromkeys(names))})
        else:
            pairs = zip(subject.frozen_systems, names, strict=True)
            links.change(subject, labels={frozen: label for frozen, label in pairs if frozen != label})

    def _remove(self) -> None:
        erased = self.row.dataset.erased_texts.filter(system=self.name)
        forget_system(self.row)
        delete_rows(erased, System.objects.filter(pk=self.row.pk))


def _systems_of(job: Job) -> list[str]:
    """Give the systems that a job imports, scores or generates."""
    asked = job.arguments
    return [asked.get("system", ""), *asked.get("names", []), *(name for name, _ in asked.get("systems", []))]


def find_systems(dataset: Dataset, name: str) -> list[SystemItem]:
    """Find the system of this name or, if there is none, all those of a sweep or a pattern."""
    if name == HUMAN:
        raise InputError(f"{HUMAN!r} is the dataset's own references, and is neither renamed nor deleted.")
    known, names = {each.name: each for each in dataset.systems.all()}, expand_systems(dataset, [name])
    for each in names:
        require("system", each, known, f" in {dataset}")
    return [SystemItem(known[each]) for each in names]
