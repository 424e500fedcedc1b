"""Renaming, archiving and deleting a study, a game or a set of imported judgments."""

from typing import TypeVar

from django.utils import timezone

from analysis.messages import Message, Remedy
from evalsite.audit.log import record
from evalsite.audit.models import Action
from evalsite.corpus.names import check_link_name
from evalsite.crowd.models import Reported, Subject
from evalsite.crowd.subjects import kind_of, require_name_free
from evalsite.errors import InputError
from evalsite.inventory import leftovers, links
from evalsite.inventory.item import Deletion, Item, amounts, at_work, delete_rows, named, take_name
from evalsite.jobs.models import Job
from evalsite.plurals import counted
from evalsite.recruiting.models import Posting
from evalsite.storage.database import writing

R = TypeVar("R", bound=Reported)


class ReportedItem(Item[R]):
    """Anything that has a report. A set of imported judgments needs no more than this."""

    on_renaming = "Its results and its lines in the log follow it, and its digests stay the same."

    @property
    def title(self) -> str:
        return f"the {self.row.described_as} {self.name!r}"

    def deletion(self) -> Deletion:
        return Deletion(["its results"], [], [])

    def archive(self, archived: bool) -> str:
        """Take it off the list of studies with all that it has, or put it back."""
        with writing():
            self._lock()
            if archived:
                self._require_over()
            done = f"Archived {self.title}." if archived else f"Took {self.title} out of the archive."
            if self.row.archived != archived:
                type(self.row).objects.filter(pk=self.row.pk).update(archived=archived)
                self._log(done)
        return done

    def _require_over(self) -> None:
        """Refuse to hide something that still needs watching."""

    def _jobs(self) -> list[Job]:
        return links.openings_of([self.name])

    def _log(self, text: str) -> None:
        is_there = type(self.row).objects.filter(pk=self.row.pk).exists()
        record(self.name if is_there else _former(self.name), text)

    def _set_name(self, new: str) -> None:
        model = type(self.row)
        check_link_name(model.noun, new)
        require_name_free(new, model)
        take_name(self.row, new, model.objects.all(), model.described_as)
        Action.objects.filter(subject=self.name).update(subject=new)

    def _remove(self) -> None:
        _remove_row(self.row)


class SubjectItem(ReportedItem[Subject]):
    on_renaming = f"{ReportedItem.on_renaming} So does the link that people join by."

    def deletion(self) -> Deletion:
        subject, kind = self.row, kind_of(self.row)
        obstacles = at_work(self._jobs())
        if subject.postings.exists():
            remedy = Remedy("with `archive`.", "once it is closed.")
            obstacles.append(
                Message("It was posted for pay, and its ledger is kept. It can only be archived, ", remedy)
            )
        if working := kind.at_work(subject):
            obstacles.append(
                f"It has {counted(working, subject.member_noun)} at work. Wait, or close it first."
            )
        obstacles += [
            f"Its players' texts are in {each}, and they could no longer have them erased there. "
            "Delete that first, or archive the game."
            for each in named("dataset", kind.harvests(subject)) + kind.copied_into(subject)
        ]
        notes = ["Its link stops working. Backups and exports keep what they have."] * bool(subject.opened_at)
        return Deletion(amounts(kind.contents(subject)), notes, obstacles)

    def _require_over(self) -> None:
        if self.row.state not in (Subject.State.DRAFT, Subject.State.CLOSED):
            raise InputError(f"People can still work on {self.title}. Close it before you archive it.")

    def _lock_around(self) -> None:
        list(self.row.postings.select_for_update().order_by("pk"))

    def _set_name(self, new: str) -> None:
        # A sync looks up submissions by the name that it began with.
        if self.row.postings.filter(busy_until__gt=timezone.now()).exists():
            raise InputError(f"The payments of {self.title} are being synced. Try again in a moment.")
        super()._set_name(new)
        _rewrite_keep_out(self.name, [new])
        if self.row.state == Subject.State.DRAFT:
            links.change(self.row, design=self.row.design | {"name": new})

    def _remove(self) -> None:
        links.remove_jobs(self._jobs())
        remove_subject(self.row)


def item_of(row: Reported) -> "ReportedItem[Reported] | SubjectItem":
    return SubjectItem(row) if isinstance(row, Subject) else ReportedItem(row)


def remove_subject(subject: Subject) -> None:
    leftovers.note(subject.targets.values_list("file", flat=True))
    delete_rows(*kind_of(subject).rows(subject))
    _rewrite_keep_out(subject.name, [])
    _remove_row(subject)


def _remove_row(row: Reported) -> None:
    """Delete the row, and set its log apart from that of any later one with its name.

    The reason for an exclusion may quote the work, and nobody could have it erased afterwards.
    """
    delete_rows(type(row).objects.filter(pk=row.pk))
    lines = Action.objects.filter(subject=row.name)
    for key, text in lines.filter(text__startswith="Excluded ", text__contains=":").values_list("pk", "text"):
        lines.filter(pk=key).update(text=f"{text.partition(':')[0]}.")
    lines.update(subject=_former(row.name))


def _former(name: str) -> str:
    return links.DELETED.format(name[:90])


def _rewrite_keep_out(old: str, new: list[str]) -> None:
    """Put the `new` names in place of `old` among those whose workers each posting keeps out."""
    for key, terms in Posting.objects.order_by("pk").values_list("pk", "terms"):
        if old in (names := terms.get("keep_out", [])):
            kept = [name for each in names for name in (new if each == old else [each])]
            Posting.objects.filter(pk=key).update(terms=terms | {"keep_out": kept})
