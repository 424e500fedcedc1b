"""Storing a dataset's records, wherever they came from."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import NamedTuple

from django.db import IntegrityError
from django.utils import timezone
from pydantic_core import to_json

from analysis.messages import Option, Remedy
from evalsite.corpus.bulk import insert, update
from evalsite.corpus.columns import store_columns
from evalsite.corpus.copies import held_among, will_stay
from evalsite.corpus.models import Dataset, Object, Picture, Reference, Target
from evalsite.corpus.names import check_name
from evalsite.corpus.records import DatasetRecords, PictureRecord, fingerprint
from evalsite.errors import InputError
from evalsite.storage.database import writing

CopyPictures = Callable[[Sequence[PictureRecord]], Mapping[str, str]]
"""Given the pictures that we lack, stores those that it can, and returns their storage names by id."""
REPLACEMENT = "evalsite.inventory.replacement"
"""The module that knows what uses a dataset. It is loaded by name, since it is in a package above."""


class Stored(NamedTuple):
    dataset: Dataset
    created: bool
    """Whether its rows were written now, which they also are in place of other data."""
    pictures_added: int


def store_dataset(
    name: str, records: DatasetRecords, copy_pictures: CopyPictures, *, replace: bool = False
) -> Stored:
    """Store all of it or none. If it is there already, only attach the pictures and columns that it lacks.

    With `replace`, it takes the place of other data or pictures under its name, if nothing uses those.
    """
    return prepare_dataset(name, records, copy_pictures, replace=replace)()


def prepare_dataset(
    name: str, records: DatasetRecords, copy_pictures: CopyPictures, *, replace: bool = False
) -> Callable[[], Stored]:
    """Does the slow part of `store_dataset`, and returns the part that writes rows."""
    check_name("dataset", name)
    digest = fingerprint(records)
    dataset = Dataset.objects.filter(name=name).first()
    is_same = dataset is not None and dataset.fingerprint == digest
    replace = dataset is not None and _is_to_be_replaced(dataset, digest, replace)
    held = stored_files(dataset) if dataset and not replace else {}
    # Copying takes minutes, so it is over before the database is locked.
    files = copy_pictures([picture for picture in records.pictures if picture.id not in held])
    masks = [] if is_same else [_as_json(each.mask) for each in records.objects]

    def write() -> Stored:
        if not will_stay(set(files.values())):
            raise InputError("Its pictures were deleted meanwhile, with another dataset. Import it again.")
        found = Dataset.objects.select_for_update().filter(name=name).first()
        if found is None and not is_same:
            found = Dataset.objects.create(name=name, scheme=records.scheme, fingerprint=digest)
        elif found is None or (is_same and found.fingerprint != digest):
            raise InputError(f"The dataset {name!r} was changed or deleted meanwhile. Import it again.")
        elif found.fingerprint == digest:
            if store_columns(found, records.columns, replace=replace and found == dataset):
                import_module(REPLACEMENT).heed_columns(found, replaced=replace and found == dataset)
            return Stored(found, False, _attach(found, files, replace and found == dataset))
        elif _is_to_be_replaced(found, digest, replace and found == dataset):
            import_module(REPLACEMENT).empty(found)
            found.scheme, found.fingerprint, found.created_at = records.scheme, digest, timezone.now()
            found.columns = []
            found.save()
        _fill(found, records, masks, files)
        store_columns(found, records.columns, replace=True)
        return Stored(found, True, len(files))

    def store() -> Stored:
        try:
            with writing():
                return write()
        except IntegrityError:
            # Another import took the name at the same moment.
            with writing():
                return write()

    return store


def _as_json(mask: object) -> str | None:
    return None if mask is None else to_json(mask).decode()


def _is_to_be_replaced(dataset: Dataset, digest: str, replace: bool) -> bool:
    """Say whether an import may change the dataset that has its name, or refuse data that differ from it."""
    is_same = dataset.fingerprint == digest
    if is_same and not replace:
        return False
    uses = import_module(REPLACEMENT).uses_of(dataset)
    if is_same or (replace and not uses):
        return not uses
    splits = f" (with the {dataset.scheme} splits)" if dataset.scheme else ""
    taken = f"There is already a dataset {dataset.name!r}{splits}, and its data is different. "
    if uses:
        raise InputError(taken, f"It is used by {', '.join(uses)}, so it stays. Choose another name.")
    raise InputError(taken, "Choose another name, or ", Remedy("add ", "tick "), Option("replace"), ".")


def stored_files(dataset: Dataset, only: set[str] | None = None) -> dict[str, str]:
    """The storage names of the pictures that we hold, by their ids in the dataset."""
    attached = dataset.pictures.exclude(file="").order_by("id").values_list("source_id", "file")
    wanted = {key: file for key, file in attached if only is None or key in only}
    held = held_among(set(wanted.values()))
    return {key: file for key, file in wanted.items() if file in held}


def _attach(dataset: Dataset, files: Mapping[str, str], replace: bool) -> int:
    """Give the dataset these pictures, and count them. With `replace`, only those that differ count."""
    rows = {row[0]: row[1:] for row in dataset.pictures.values_list("source_id", "pk", "file")}
    if replace and (files := {key: file for key, file in files.items() if file != rows[key][1]}):
        import_module(REPLACEMENT).give_up_pictures(dataset, [rows[key][1] for key in files])
    update(Picture, "file", {rows[key][0]: file for key, file in files.items()})
    return len(files)


def _fill(
    dataset: Dataset, records: DatasetRecords, masks: Sequence[str | None], files: Mapping[str, str]
) -> None:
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
