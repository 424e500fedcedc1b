"""Importing a dataset from the user's files."""

import gc
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from analysis.messages import Message
from evalsite.corpus.hub import on_disk
from evalsite.corpus.lookup import split_order
from evalsite.corpus.models import Dataset, Picture
from evalsite.corpus.names import check_name
from evalsite.corpus.options import IMAGES
from evalsite.corpus.pictures import (
    Problem,
    changed_pictures,
    copy_pictures,
    folders_under,
    locate,
    usual_folders,
)
from evalsite.corpus.readers.boxes import doubts_about
from evalsite.corpus.readers.registry import format_of, read_dataset
from evalsite.corpus.records import DatasetRecords, PictureRecord, Reading, ReadOptions
from evalsite.corpus.store import prepare_dataset
from evalsite.corpus.uploaded import dataset_in, picture_folders
from evalsite.corpus.zipped import is_zip, unpacked
from evalsite.errors import InputError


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


def import_dataset(
    name: str,
    path: Path | str,
    images: Path | str | None = None,
    scheme: str | None = None,
    progress: Callable[[str], object] = lambda _: None,
    *,
    boxes: str | None = None,
    split: str | None = None,
    format: str | None = None,
    part: str | None = None,
) -> DatasetImport:
    check_name("dataset", name)
    path = on_disk(path)
    folders = usual_folders(path) if images is None else folders_under(Path(images))
    source = None if images is None else Message(IMAGES, f" {images}")
    options = ReadOptions(scheme, boxes, split, format, part)
    return prepare_import(name, path, folders, source, options, progress, lambda *_: None)()


def prepare_import(
    name: str,
    path: Path,
    folders: Sequence[Path],
    pictures_source: str | None,
    options: ReadOptions,
    progress: Callable[[str], object],
    copied: Callable[[int, int], object],
) -> Callable[[], DatasetImport]:
    """Reads and copies, and returns what stores. `pictures_source` is where the pictures should be."""
    if not is_zip(path):
        if options.part and os.path.isdir(path) and (options.format or format_of(path)) != "mdetr":  # noqa: PTH112
            path, part = dataset_in(path, name, options.part)
            options = options._replace(part=part)
            folders = folders if pictures_source else [*usual_folders(path), *folders]
        return _prepare(name, path, folders, pictures_source, options, progress, copied)
    with unpacked(path, progress) as (root, in_zip):
        inner, part = dataset_in(root, name, options.part)
        if not pictures_source:
            within = [each for each in usual_folders(inner) if each.is_relative_to(root)]
            folders = [*within, *picture_folders(root), *folders]
        options = options._replace(part=part)
        store = _prepare(
            name, inner, folders, pictures_source, options, lambda at: progress(in_zip(at)), copied
        )

    def finish() -> DatasetImport:
        result = store()
        problems = [each._replace(file_name=in_zip(each.file_name)) for each in result.problems]
        return replace(result, problems=problems, notes=[in_zip(each) for each in result.notes])

    return finish


def _prepare(
    name: str,
    path: Path,
    folders: Sequence[Path],
    pictures_source: str | None,
    options: ReadOptions,
    progress: Callable[[str], object],
    copied: Callable[[int, int], object],
) -> Callable[[], DatasetImport]:
    problems: list[Problem] = []
    changes: list[str] = []

    def copy(lacking: Sequence[PictureRecord]) -> dict[str, str]:
        changes[:] = _on_changed_pictures(name, reading, {each.id for each in lacking}, folders)
        held = {each.id: reading.pictures[each.id] for each in lacking if each.id in reading.pictures}
        files, problems[:] = copy_pictures([each for each in lacking if each.id not in held], folders, copied)
        return held | files

    progress(f"Reading {path}")
    with _collector_paused():
        reading = read_dataset(path, options, folders)
    records, folders = reading.records, [*folders, *reading.folders]
    if (
        pictures_source
        and not reading.pictures
        and not any(locate(each, folders) for each in records.pictures)
    ):
        raise InputError(
            pictures_source,
            f": none of the dataset's pictures is there. The first is named {records.pictures[0].file_name}.",
        )
    progress(f"Storing {name}")
    store, splits = prepare_dataset(name, records, copy), _count_splits(records)

    def finish() -> DatasetImport:
        stored = store()
        return DatasetImport(
            dataset=stored.dataset,
            created=stored.created,
            other_schemes=[other for other in reading.schemes if other != records.scheme],
            pictures=len(records.pictures),
            pictures_added=stored.pictures_added,
            objects=len(records.objects),
            splits=splits,
            problems=problems,
            scheme_file=reading.schemes.get(records.scheme, ""),
            notes=[*reading.notes, *doubts_about(records), *changes],
        )

    return finish


def _on_changed_pictures(
    name: str, reading: Reading, lacking: set[str], folders: Sequence[Path]
) -> list[str]:
    """A picture that was edited or replaced, and has kept its size, leaves the fingerprint as it was."""
    held = dict(Picture.objects.filter(dataset__name=name).values_list("source_id", "file"))
    known = [each for each in reading.records.pictures if each.id not in lacking]
    changed = [each for each in known if reading.pictures.get(each.id, held[each.id]) != held[each.id]]
    changed += changed_pictures([each for each in known if each.id not in reading.pictures], held, folders)
    if not changed:
        return []
    return [
        f"Pictures that differ from those imported earlier: {len(changed):,}, such as "
        f"{', '.join(each.file_name for each in changed[:3])}. Studies may rest on {name}, so it keeps the "
        "earlier ones. To use these, import under another name."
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
