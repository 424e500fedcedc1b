"""Deleting an experiment, and what a change to the things that it uses does to it."""

from collections.abc import Iterable, Sequence

from django.db import transaction

from analysis.messages import Message, Remedy
from evalsite.errors import InputError
from evalsite.experiments import submit
from evalsite.experiments.models import Experiment
from evalsite.experiments.progress import Progress
from evalsite.experiments.steps.base import Conflict
from evalsite.inventory import links
from evalsite.inventory.item import Deletion, Item
from evalsite.inventory.systems import SystemItem
from evalsite.inventory.trained_models import ModelItem
from evalsite.jobs.models import Job, TrainedModel
from evalsite.storage.database import write_in_turns
from evalsite.storage.locks import Lock

NO_RENAME = "An experiment has the name in its file, after which its models and systems are named."


class ExperimentItem(Item[Experiment]):
    on_renaming = NO_RENAME
    can_be_renamed = False

    @property
    def title(self) -> str:
        return f"the experiment {self.name!r}"

    def deletion(self) -> Deletion:
        stop = Remedy(f"run `experiment cancel {self.name}`.", "cancel it.")
        obstacles = [Message("It has unfinished jobs. Wait for those, or ", stop)]
        notes = ["Its models, systems and drafts stay, and so do the folders that it has written."]
        return Deletion(
            ["its tables and figures"], notes, [*obstacles] * any(not job.ended for job in self._jobs())
        )

    def _jobs(self) -> list[Job]:
        return list(self.row.jobs.all())

    def _lock_around(self) -> None:
        Lock.NAMES.take_alone()

    def _set_name(self, new: str) -> None:
        raise InputError(NO_RENAME, field="name")

    def _remove(self) -> None:
        links.remove_jobs(list(Job.objects.filter(arguments__experiment=self.row.pk)))
        transaction.on_commit(self.row.drop_results)
        Experiment.objects.filter(pk=self.row.pk).delete()


def replace(
    conflicts: Sequence[Conflict], text: str, only: Iterable[str], device: str, *, dry_run: bool
) -> Progress:
    """Stop an experiment, delete what is in its way and start it again, once all that has been checked."""
    rows = sorted((each.row for each in reversed(conflicts)), key=lambda row: isinstance(row, TrainedModel))
    items = [ModelItem(row) if isinstance(row, TrainedModel) else SystemItem(row) for row in rows]
    now = submit.preview(text, only, device, rows)
    gone = {*rows, *Job.objects.filter(experiments__name=now.experiment.name)}
    for item in items:
        if obstacles := item.obstacles(gone):
            raise InputError(f"Cannot delete {item.title}. ", Message(" ").join(obstacles))
    if dry_run:
        return now
    if now.experiment.pk:
        submit.cancel(now.experiment)
    write_in_turns(item.delete for item in items)
    return submit.request(text, now.experiment.only, device)
