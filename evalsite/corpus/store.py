"""Storing a dataset's records, wherever they came from."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from django.db import IntegrityError
from pydantic_core import to_json

from evalsite.corpus.bulk import insert, update
from evalsite.corpus.copies import held_among
from evalsite.corpus.models import Dataset, Object, Picture, Reference, Target
from evalsite.corpus.names import check_name
from evalsite.corpus.records import DatasetRecords, PictureRecord, fingerprint
from evalsite.errors import InputError
from evalsite.storage.database import writing

CopyPictures = Callable[[Sequence[PictureRecord]], Mapping[str, str]]
"""Given the pictures that we lack, stores those that it can, and returns their storage names by id."""


class Stored(NamedTuple):
    dataset: Dataset
    created: bool
    pictures_added: int


def store_dataset(name: str, records: DatasetRecords, copy_pictures: CopyPictures) -> Stored:
    """Store all of it or none. If it is there already, only attach the pictures that it lacks."""
    return prepare_dataset(name, records, copy_pictures)()


def prepare_dataset(name: str, records: DatasetRecords, copy_pictures: CopyPictures) -> Callable[[], Stored]:
    """Does the slow part of `store_dataset`, and returns the part that writes rows."""
    check_name("dataset", name)
    digest = fingerprint(records)
    dataset = _same_dataset(name, digest)
    held = stored_files(dataset) if dataset else {}
    # Copying takes minutes, so it is over before the database is locked.
    files = copy_pictures([picture for picture in records.pictures if picture.id not in held])
    masks = [] if dataset else [_as_json(each.mask) for each in records.objects]

    def store() -> Stored:
        if (found := dataset) is None:
            try:
                return Stored(_create(name, digest, records, masks, files), True, len(files))
            except IntegrityError:
                # Another import took the name while this one was copying.
                if (found := _same_dataset(name, digest)) is None:
                    raise
        _attach(found, files)
        return Stored(found, False, len(files))

    return store


def _as_json(mask: object) -> str | None:
    return None if mask is None else to_json(mask).decode()


def _same_dataset(name: str, digest: str) -> Dataset | None:
    dataset = Dataset.objects.filter(name=name).first()
    if dataset and dataset.fingerprint != digest:
        splits = f" (with the {dataset.scheme} splits)" if dataset.scheme else ""
        raise InputError(
            f"There is already a dataset {name!r}{splits}, and its data is different. "
            "Studies may rest on it, so it is never changed. Choose another name."
        )
    return dataset


def stored_files(dataset: Dataset, only: set[str] | None = None) -> dict[str, str]:
    """The storage names of the pictures that we hold, by their ids in the dataset."""
    attached = dataset.pictures.exclude(file="").order_by("id").values_list("source_id", "file")
    wanted = {key: file for key, file in attached if only is None or key in only}
    held = held_among(set(wanted.values()))
    return {key: file for key, file in wanted.items() if file in held}


def _attach(dataset: Dataset, files: Mapping[str, str]) -> None:
    keys = dict(dataset.pictures.values_list("source_id", "pk"))
    with writing():
        update(Picture, "file", {keys[source_id]: file for source_id, file in files.items()})


def _create(
    name: str, digest: str, records: DatasetRecords, masks: Sequence[str | None], files: Mapping[str, str]
) -> Dataset:
    with writing():
        dataset = Dataset.objects.create(name=name, scheme=records.scheme, fingerprint=digest)
        insert(
            Picture,
            ["dataset_id", "source_id", "file_name", "width", "height", "file"],
            ((dataset.pk, *picture, files.get(picture.id, "")) for picture in records.pictures),
        )
        pictures = dict(dataset.pictures.values_list("source_id", "pk"))
        insert(
            Object,
            ["picture_id", "source_id", "category", "x", "y", "width", "height", "crowd", "mask"],
            (
                (pictures[each.picture_id], each.id, each.category, *each.box, each.crowd, mask)
                for each, mask in zip(records.objects, masks, strict=True)
            ),
        )
        objects = dict(Object.objects.filter(picture__dataset=dataset).values_list("source_id", "pk"))
        insert(
            Target,
            ["dataset_id", "object_id", "source_id", "split"],
            ((dataset.pk, objects[target.object_id], target.id, target.split) for target in records.targets),
        )
        targets = dict(dataset.targets.values_list("source_id", "pk"))
        insert(
            Reference,
            ["target_id", "source_id", "text", "raw"],
            ((targets[target.id], *each) for target in records.targets for each in target.references),
        )
    return dataset
