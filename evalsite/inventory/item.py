"""The interface of whatever can be renamed and deleted, and the steps that all of those share."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from django.db import IntegrityError, transaction
from django.db.models import Model, QuerySet

from analysis.messages import Message, Remedy
from evalsite.audit.log import record
from evalsite.errors import InputError
from evalsite.experiments.models import Experiment
from evalsite.jobs.models import Job
from evalsite.plurals import counted
from evalsite.storage.caches import EXPERIMENTS, WITH_ANSWERS, WITH_TEXTS
from evalsite.storage.database import writing

Row = TypeVar("Row", bound=Model)


class Deletion(NamedTuple):
    """What deleting something would do."""

    goes: list[str]
    notes: list[str]
    obstacles: list[str]
    """Sentences on what stands in the way. With any, nothing is deleted."""


class Item(Generic[Row]):
    """A dataset, a system, a model, a study, a game or an import. Commands and pages act through this."""

    on_renaming: ClassVar[str]
    """Tells the researcher what a rename does."""
    can_be_renamed: ClassVar[bool] = True

    def __init__(self, row: Row) -> None:
        self.row = row

    @property
    def name(self) -> str:
        return str(self.row)

    @property
    def title(self) -> str:
        """Names it in a sentence, as in "the system 'beam' of refcoco"."""
        raise NotImplementedError

    def deletion(self) -> Deletion:
        raise NotImplementedError

    def _jobs(self) -> list[Job]:
        """Give the jobs that use it, ended or not."""
        raise NotImplementedError

    def _experiments(self) -> list[Experiment]:
        """Give the experiments whose files name it."""
        return []

    def _experiments_jobs(self) -> list[Job]:
        """Give their unfinished jobs that make tables, figures or drafts, which read it by its name."""
        keys = [each.pk for each in self._experiments()]
        jobs = Job.objects.filter(experiments__in=keys, arguments__has_key="experiment", ended_at=None)
        return list(jobs.order_by("pk"))

    def _on_experiments(self, consequence: str) -> list[str]:
        return [
            f"The file of {each} names it, {consequence}."
            for each in named("experiment", self._experiments())
        ]

    def _outdate_experiments(self) -> None:
        for experiment in self._experiments():
            transaction.on_commit(experiment.drop_results)

    def _lock_around(self) -> None:
        """Lock whatever must be locked before its own row."""

    def _set_name(self, new: str) -> None:
        """Check the name, and store it wherever the old one is."""
        raise NotImplementedError

    def _remove(self) -> None:
        """Delete its rows, and note its files as leftovers."""
        raise NotImplementedError

    def _log(self, text: str) -> None:
        record("", text)

    def with_what_goes(self, deletion: Deletion) -> str:
        return f"{self.title}, with {'; '.join(deletion.goes)}" if deletion.goes else self.title

    def seal(self, deletion: Deletion) -> str:
        """Make a digest of what the researcher was told, so that no more than that is deleted."""
        return hashlib.sha256(repr((self.row.pk, self.title, deletion.goes)).encode()).hexdigest()

    def require_deletable(self) -> Deletion:
        if (deletion := self.deletion()).obstacles:
            raise InputError(f"Cannot delete {self.title}. ", Message(" ").join(deletion.obstacles))
        return deletion

    def delete(self, seal: str = "") -> str:
        """Delete it with all that goes with it, or nothing. `seal` is of the deletion that was agreed to."""
        try:
            with writing():
                self._lock()
                deletion = self.require_deletable()
                if seal not in ("", self.seal(deletion)):
                    raise InputError(
                        f"Nothing was deleted, as {self.title} has changed since you were asked."
                    )
                done = f"Deleted {self.with_what_goes(deletion)}."
                self._outdate_experiments()
                self._remove()
                self._log(done)
                forget_results()
        except IntegrityError as error:
            raise InputError(f"Nothing was deleted, as {self.title} came into use meanwhile.") from error
        return done

    def rename(self, new: str) -> str:
        try:
            with writing():
                self._lock()
                done = f"Renamed {self.title} to {new!r}."
                if new == self.name:
                    raise InputError(f"{new!r} is its name already.", field="name")
                if busy := at_work(self._jobs()):
                    raise InputError(f"Cannot rename {self.title} yet. ", Message(" ").join(busy))
                done = " ".join([done, *self._on_experiments("and still has the old name")])
                self._outdate_experiments()
                self._set_name(new)
                self.row.refresh_from_db()
                self._log(done)
        except IntegrityError as error:
            raise InputError(f"The name {new!r} was taken meanwhile.", field="name") from error
        return done

    def _lock(self) -> None:
        self._lock_around()
        found = type(self.row)._default_manager.select_for_update().filter(pk=self.row.pk).first()
        if found is None or str(found) != self.name:
            raise InputError(f"Nothing was done, as {self.title} was renamed or deleted meanwhile.")
        self.row = found


def at_work(jobs: Iterable[Job]) -> list[str]:
    """Say, for each of these jobs that has not ended, that it stands in the way."""
    return [
        Message(
            f"Job {job.pk} ({job.title}) uses it. Wait for that, or ",
            Remedy(f"run `job cancel {job.pk}`.", "cancel it under Jobs."),
        )
        for job in jobs
        if not job.ended
    ]


def take_name(row: Model, new: str, among: QuerySet[Any], noun: str) -> None:
    if among.filter(name=new).exists():
        raise InputError(f"There is already a {noun} named {new!r}. Choose another name.", field="name")
    among.filter(pk=row.pk).update(name=new)


def amounts(counts: Mapping[str, int]) -> list[str]:
    """Put the counts that are not zero into one phrase, if there are any."""
    phrase = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
    return [phrase] if phrase else []


def named(noun: str, rows: Iterable[object]) -> list[str]:
    """Put the rows' names into one phrase, such as "the systems 'a', 'b'", if there are any."""
    names = sorted(repr(str(each)) for each in rows)
    return [f"the {noun}{'s' * (len(names) > 1)} {', '.join(names)}"] if names else []


def delete_rows(*tables: QuerySet[Any]) -> None:
    """Delete with one statement a table, where `delete` would load every row while workers' answers wait.

    The database checks its foreign keys at the commit, so a row that something still needs undoes it all.
    """
    for rows in tables:
        rows._raw_delete(rows.db)


def forget_results() -> None:
    """Clear the kept results once the transaction is committed, since they copy what was deleted."""
    for cache in {*WITH_ANSWERS, *WITH_TEXTS} - {EXPERIMENTS}:
        transaction.on_commit(cache.clear)
