"""The home's own copy of each withdrawal's record, which outlives the database.

Each is a file, so that processes need no lock and two homes' folders can be merged by copying.
"""

from datetime import UTC
from pathlib import Path

from django.conf import settings
from pydantic import BaseModel, Field, ValidationError

from evalsite.backups import disk
from evalsite.backups.contents import WITHDRAWALS
from evalsite.crowd import tokens
from evalsite.crowd.models import Member, Subject
from evalsite.crowd.subjects import models_of
from evalsite.errors import InputError
from evalsite.recruiting import withdrawal
from evalsite.recruiting.withdrawn_visits import DIGEST, VisitNote, notes_on
from evalsite.storage.database import writing
from evalsite.studies.models import Withdrawal


class Record(BaseModel):
    token: str = Field(pattern=DIGEST)
    erase: bool
    visits: list[VisitNote]


def files_in(home: Path) -> dict[str, Path]:
    """The records that a home holds, by the digest of their member."""
    return {path.stem: path for path in (home / WITHDRAWALS).glob("[0-9a-f]" * 64 + ".json")}


def write_missing() -> None:
    """Give the home a file for each record that only the database has."""
    missing = _known() - files_in(settings.HOME).keys()
    for row in (Withdrawal.objects.get(member=member) for member in missing):
        (folder := settings.HOME / WITHDRAWALS).mkdir(mode=0o700, exist_ok=True)
        record = Record(token=row.token, erase=row.erase, visits=row.visits)
        disk.replace(folder / f"{row.member}.json", record.model_dump_json().encode())


def apply_missing(files: dict[str, Path]) -> int:
    """Carry out the withdrawals that the database does not know of. Returns how many they were."""
    missing = files.keys() - _known()
    # A database with nothing in it must stay so, or no backup could be restored into it.
    if not missing or not any(model.objects.exists() for model in models_of(Subject)):
        return 0
    members = {
        mark: each
        for model in models_of(Subject)
        for subject in model.objects.all()
        for each in subject.members.filter(withdrew=False)
        for mark in (withdrawal.mark_of(each), _mark_without_key(each))
    }
    for mark in sorted(missing):
        record, member = _read(files[mark]), members.get(mark)
        with writing():
            if member:
                withdrawal.lock_for(member)
                member = type(member).objects.get(pk=member.pk)
            if not Withdrawal.objects.filter(member=mark).exists():
                row = Withdrawal(member=mark, **record.model_dump(mode="json"))
                # An earlier release cut the tie to their visit before there was a record to note it in.
                row.visits = row.visits or (notes_on(member) if member else [])
                withdrawal.carry_out(row, member)
    return len(missing)


def complete_earlier_erasures() -> None:
    """Erase in full the work of those whom an earlier release erased only in their own study or game."""
    for kind in models_of(Member):
        partly = kind.objects.filter(erased=True, withdrew=False)
        for member in partly.order_by("pk"):
            with writing():
                withdrawal.lock_for(member)
                if partly.filter(pk=member.pk).exists():
                    record = withdrawal.record_of(member, erase=True)
                    record.member = _mark_without_key(member)
                    withdrawal.carry_out(record, member)


def _mark_without_key(member: Member) -> str:
    """Name somebody whose key an earlier release has replaced, in a way that its backups still match.

    The time is needed since a restored database gives the same numbers to other people.
    """
    joined = member.consented_at.astimezone(UTC).isoformat()
    return tokens.mark_of(member.subject.key, str(member.number), joined)


def _known() -> set[str]:
    return set(Withdrawal.objects.values_list("member", flat=True))


def _read(path: Path) -> Record:
    try:
        return Record.model_validate_json(path.read_bytes())
    except ValidationError:
        raise InputError(
            f"{path} is damaged, so that withdrawal cannot be applied. Copy it from a backup, or remove it."
        ) from None
