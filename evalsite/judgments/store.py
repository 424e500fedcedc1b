"""Storing a file's judgments, for the command and the console alike."""

from pathlib import Path

from analysis.messages import Option
from evalsite.audit.log import record
from evalsite.corpus.names import check_name
from evalsite.crowd.subjects import require_name_free
from evalsite.errors import InputError
from evalsite.judgments.content import content_of
from evalsite.judgments.models import Import
from evalsite.judgments.records import ColumnsRead, Options
from evalsite.storage.database import writing


def import_judgments(
    name: str, path: Path, options: Options, *, replace: bool = False
) -> tuple[Import, bool, ColumnsRead]:
    """Store a file's judgments. Return them, whether anything changed, and the columns that were read."""
    check_name("judgment set", name)
    if not name[0].isalnum() or set(name) & set("/\\"):
        cause = f"The name must start with a letter or a digit, and have no slash; found {name!r}."
        raise InputError(cause, field="name")
    content = content_of(path, options)
    digest = content.digest
    with writing():
        require_name_free(name, Import)
        stored = Import.objects.filter(name=name).first()
        if stored and stored.digest == digest:
            return stored, False, content.columns
        if stored and not replace:
            raise InputError(
                f"{name!r} holds other judgments or settings. Use another name, or ", Option("replace"), "."
            )
        stored = stored or Import(name=name)
        stored.digest, stored.facts, stored.judgments = digest, content.facts, content.judgments
        stored.save()
        record(name, f"Imported {content.facts['counts']['judgments']:,} judgments.")
    return stored, True, content.columns
