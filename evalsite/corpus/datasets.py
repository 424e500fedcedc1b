"""Importing a dataset from the user's files."""

import dataclasses
import gc
import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

from analysis.messages import Message, Option, message_of
from evalsite.corpus.archives import is_zip, unpacked
from evalsite.corpus.columns import columns_kept, on_changed_columns, stored_columns
from evalsite.corpus.hub import on_disk
from evalsite.corpus.lookup import split_order
from evalsite.corpus.models import Dataset, Picture
from evalsite.corpus.names import check_name
from evalsite.corpus.options import IMAGES
from evalsite.corpus.pictures import (
    Problem,
    changed_pictures,
    checked_bytes,
    copy_pictures,
    copying,
    folders_under,
    keep_picture,
    locate,
    usual_folders,
)
from evalsite.corpus.readers.boxes import doubts_about
from evalsite.corpus.readers.registry import format_of, read_dataset
from evalsite.corpus.readers.signatures import is_table
from evalsite.corpus.records import DatasetRecords, PictureRecord, Progress, Reading, ReadOptions
from evalsite.corpus.store import prepare_dataset
from evalsite.corpus.uploaded import dataset_in, picture_folders
from evalsite.errors import InputError

PREVIEWED = 4


class Source(NamedTuple):
    """What to import, and under which name."""

    name: str
    path: Path
    options: ReadOptions
    folders: Sequence[Path]
    """Where to look for its pictures."""
    pictures: str
    """How a message names the place that the user gave for them. Empty if there is none."""
    replace: bool = False

    def narrowed(self, root: Path, folders_of: Callable[[Path], list[Path]]) -> Self:
        """Choose the dataset among the files under `root`, and look for its pictures near it first."""
        path, part = dataset_in(root, self.name, self.options.part)
        # Outside the zip that holds a table, the same name is another photo.
        further = [] if is_table(path) else self.folders
        folders = self.folders if self.pictures else [*folders_of(path), *further]
        return self._replace(path=path, options=self.options._replace(part=part), folders=folders)


class SplitCount(NamedTuple):
    split: str
    pictures: int
    targets: int
    references: int


@dataclass(frozen=True)
class DatasetImport:
    dataset: Dataset
    created: bool
    other_schemes: list[str]
    pictures: int
    pictures_added: int
    objects: int
    splits: list[SplitCount]
    problems: list[Problem]
    """One for each picture that cannot be shown."""
    notes: Sequence[str] = ()
    scheme_file: str = ""
    columns: str = ""
    """The sentences that say which columns were read, and which are kept."""
    replaced: bool = False
    columns_changed: bool = False


class DatasetPreview(NamedTuple):
    """What an import would store."""

    records: DatasetRecords
    splits: list[SplitCount]
    notes: list[str]
    pictures: dict[str, bytes]
    """A few that have boxes, by id."""
    columns: str


def import_dataset(
    name: str,
    path: Path | str,
    images: Path | str | None = None,
    progress: Callable[[str], object] = lambda _: None,
    *,
    replace: bool = False,
    **options: str | None,
) -> DatasetImport:
    """Import a file, a folder, a zip or a dataset of the hub. `options` are fields of `ReadOptions`."""
    check_name("dataset", name)
    path = on_disk(path)
    folders = usual_folders(path) if images is None else folders_under(Path(images))
    given = "" if images is None else Message(IMAGES, f" {images}")
    return prepare_import(Source(name, path, ReadOptions(**options), folders, given, replace), progress)()


def prepare_import(
    source: Source, progress: Callable[[str], object], copied: Progress = lambda *_: None
) -> Callable[[], DatasetImport]:
    """Read the dataset and copy its pictures, and give the function that stores its rows."""
    with _opened(source, progress) as (source, in_zip):
        store = _prepare(source, lambda stage: progress(in_zip(stage)), copied)

    def finish() -> DatasetImport:
        result = store()
        problems = [each._replace(file_name=in_zip(each.file_name)) for each in result.problems]
        return dataclasses.replace(result, problems=problems, notes=[in_zip(each) for each in result.notes])

    return finish


def preview_import(source: Source, progress: Callable[[str], object] = lambda _: None) -> DatasetPreview:
    """Read and check the dataset as an import does, but store no row and no picture."""
    with _opened(source, progress) as (source, in_zip):
        reading = _read(source, lambda stage: progress(in_zip(stage)))
        records, notes = reading.records, list(reading.notes)
        prepare_dataset(source.name, records, lambda _: {}, replace=source.replace)
        found = [each for each in records.pictures if reading.pictures or locate(each, reading.folders)]
        pictures = _samples(reading, found)
    if missing := len(records.pictures) - len(found):
        notes.append(f"Pictures that were not found: {missing:,} of {len(records.pictures):,}.")
    if Dataset.objects.filter(name=source.name).exists():
        fate = "This replaces it." if source.replace else "This only attaches the pictures that it lacks."
        fate += " It gains any new columns too." * bool(records.columns and not source.replace)
        notes.append(f"There is already a dataset {source.name}. {fate}")
        notes += [] if source.replace else on_changed_columns(source.name, records.columns)
    return DatasetPreview(records, _count_splits(records), [*map(in_zip, notes)], pictures, reading.columns)


def _samples(reading: Reading, found: Sequence[PictureRecord]) -> dict[str, bytes]:
    """Give the first few usable pictures that have targets, or objects if the dataset has no targets."""
    described = {each.object_id for each in reading.records.targets}
    boxed = {each.picture_id for each in reading.records.objects if not described or each.id in described}
    wanted = [each for each in found if each.id in boxed]
    if reading.pictures:
        return reading.pictures([each.id for each in wanted[:PREVIEWED]], bytes)
    contents = ((each.id, checked_bytes(each, reading.folders)) for each in wanted[:100])
    return dict(islice(((key, each) for key, each in contents if isinstance(each, bytes)), PREVIEWED))


@contextmanager
def _opened(
    source: Source, progress: Callable[[str], object]
) -> Iterator[tuple[Source, Callable[[str], str]]]:
    """Unpack a zip and choose the part. The function that comes with it names the zip in a message."""
    path, options = source.path, source.options
    if is_zip(path):
        with unpacked(path, progress) as (root, in_zip):
            yield source.narrowed(root, partial(_folders_in_zip, root)), in_zip
    elif options.part and os.path.isdir(path) and (options.format or format_of(path)) != "mdetr":  # noqa: PTH112
        yield source.narrowed(path, usual_folders), message_of
    else:
        yield source, message_of


def _folders_in_zip(root: Path, dataset: Path) -> list[Path]:
    return [each for each in usual_folders(dataset) if each.is_relative_to(root)] + picture_folders(root)


def _read(source: Source, progress: Callable[[str], object]) -> Reading:
    """Read the dataset, and complete its notes and its list of the folders to look for pictures in."""
    progress(f"Reading {source.path}")
    with _collector_paused():
        reading = read_dataset(source.path, source.options, source.folders)
    records, folders = reading.records, [*source.folders, *reading.folders]
    found = (locate(each, folders) for each in records.pictures)
    if source.pictures and not reading.pictures and not any(found):
        first = f"The first is named {records.pictures[0].file_name}."
        raise InputError(
            source.pictures, f": none of the dataset's pictures is there. {first}", field="images"
        )
    # A table's reader has asked about its boxes already.
    doubts = [] if reading.columns else doubts_about(records)
    columns = columns_kept(reading.columns, records.columns)
    return reading._replace(folders=folders, notes=[*reading.notes, *doubts], columns=columns)


def _prepare(
    source: Source, progress: Callable[[str], object], copied: Progress
) -> Callable[[], DatasetImport]:
    problems: list[Problem] = []
    changes: list[str] = []

    def copy(lacking: Sequence[PictureRecord]) -> dict[str, str]:
        files: dict[str, str] = {}
        if reading.pictures:
            with copying():
                files = reading.pictures([each.id for each in lacking], keep_picture)
        rest = [each for each in lacking if each.id not in files]
        found, problems[:] = copy_pictures(rest, reading.folders, copied)
        changes[:] = _on_changed_pictures(source.name, reading, {each.id for each in lacking})
        return files | found

    reading = _read(source, progress)
    records = reading.records
    progress(f"Storing {source.name}")
    replaced = source.replace and Dataset.objects.filter(name=source.name).exists()
    held = stored_columns(Dataset.objects.filter(name=source.name).first())
    store = prepare_dataset(source.name, records, copy, replace=source.replace)
    splits = _count_splits(records)
    return lambda: DatasetImport(
        **(stored := store())._asdict(),
        other_schemes=[other for other in reading.schemes if other != records.scheme],
        pictures=len(records.pictures),
        objects=len(records.objects),
        splits=splits,
        problems=problems,
        scheme_file=reading.schemes.get(records.scheme, ""),
        notes=[*reading.notes, *changes, *on_changed_columns(source.name, records.columns)],
        columns=reading.columns,
        replaced=replaced,
        columns_changed=stored_columns(stored.dataset) != held,
    )


def _on_changed_pictures(name: str, reading: Reading, lacking: set[str]) -> list[str]:
    """A picture that was edited or replaced, and has kept its size, leaves the fingerprint as it was."""
    held = dict(Picture.objects.filter(dataset__name=name).values_list("source_id", "file"))
    known = [each for each in reading.records.pictures if each.id not in lacking]
    ids = [each.id for each in known]
    digests = reading.pictures(ids, lambda each: hashlib.sha256(each).hexdigest()) if reading.pictures else {}
    changed = [each for each in known if each.id in digests and digests[each.id] not in held[each.id]]
    changed += changed_pictures([each for each in known if each.id not in digests], held, reading.folders)
    if not changed:
        return []
    return [
        Message(
            f"Pictures that differ from those imported earlier: {len(changed):,}, such as "
            f"{', '.join(each.file_name for each in changed[:3])}. Studies may rest on {name}, so it keeps "
            "the earlier ones. To use these, import under another name, or with ",
            Option("replace"),
            ".",
        )
    ]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Reading makes millions of lasting objects and no cycles; searching them again and again is slow."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


def _count_splits(records: DatasetRecords) -> list[SplitCount]:
    picture_of = {each.id: each.picture_id for each in records.objects}
    shown, targets, references = defaultdict(set), Counter[str](), Counter[str]()
    for target in records.targets:
        shown[target.split].add(picture_of[target.object_id])
        targets[target.split] += 1
        references[target.split] += len(target.references)
    return [
        SplitCount(split, len(shown[split]), targets[split], references[split])
        for split in sorted(targets, key=split_order)
    ]
