"""Storing a file's judgments, for the command and the console alike."""

from contextlib import suppress
from pathlib import Path

from analysis.messages import Option
from evalsite.audit.log import record
from evalsite.corpus.names import check_link_name
from evalsite.crowd.subjects import require_name_free
from evalsite.errors import InputError
from evalsite.judgments.content import Content, content_of
from evalsite.judgments.models import Import
from evalsite.judgments.records import ColumnsRead, Options, UnclearColumn
from evalsite.storage.database import writing


def import_judgments(
    name: str, path: Path, options: Options, *, replace: bool = False
) -> tuple[Import, bool, ColumnsRead]:
    """Store a file's judgments. Return them, whether anything changed, and the columns that were read."""
    return store_judgments(name, content_for(name, path, options), replace=replace)


def store_judgments(
    name: str, content: Content, *, replace: bool = False
) -> tuple[Import, bool, ColumnsRead]:
    """Store what `content_for` has read, which takes the write lock only briefly."""
    digest = content.digest
    with writing():
        stored = earlier_import(name, content, replace=replace)
        if stored and content.is_in(stored):
            return stored, False, content.columns
        stored = stored or Import(name=name)
        stored.digest, stored.facts, stored.judgments = digest, content.facts, content.judgments
        stored.save()
        record(name, f"Imported {content.facts['counts']['judgments']:,} judgments.")
    return stored, True, content.columns


def content_for(name: str, path: Path, options: Options) -> Content:
    """Read a file for the import of this name. What the import already holds raises no question again."""
    check_link_name("judgment set", name)
    stored = Import.objects.filter(name=name).first()
    try:
        content = content_of(path, options)
    except UnclearColumn:
        if stored:
            with suppress(InputError):
                if (content := content_of(path, options, ask=False)).is_in(stored):
                    return content
        raise
    # Lengths that nobody asked for do not make a file differ from an import that has none.
    bare = content.without_lengths()
    return bare if stored and not options.text and bare.is_in(stored) else content


def earlier_import(name: str, content: Content, *, replace: bool) -> Import | None:
    """Find the import of this name, and refuse if the content may not take its place."""
    require_name_free(name, Import)
    stored = Import.objects.filter(name=name).first()
    if stored and not replace and not content.is_in(stored):
        raise InputError(
            f"{name!r} holds other judgments or settings. Use another name, or ", Option("replace"), "."
        )
    return stored
