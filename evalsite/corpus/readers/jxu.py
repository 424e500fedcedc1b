"""Parquet in the shape of jxu124/refcoco: UNC's refs, each with its COCO records as JSON text."""

from collections.abc import Sequence
from typing import Any

from pydantic import Json
from typing_extensions import TypedDict

from evalsite.corpus.readers.coco import CATEGORIES, Annotation, Image, object_of
from evalsite.corpus.readers.rows import Id, id_text
from evalsite.corpus.readers.shards import Shard, keep_once, require_inside
from evalsite.corpus.readers.unc import Sentence, references_of
from evalsite.corpus.records import DatasetRecords, ObjectRecord, PictureRecord, Reading, TargetRecord
from evalsite.errors import InputError

# The `bbox` column is left alone: it has corners, where `raw_anns` has COCO's own box.
COLUMNS = ("ref_id", "split", "sentences", "raw_anns", "raw_image_info")
OPTIONAL = ()
KEYS = ("ref_id", "split")
"""What `target_of` reads."""
UNUSED = ("ann_id", "image_id", "category_id", "file_name", "image_path", "global_image_id", "anns_id")
"""The copy's own columns of single values, which say nothing new of a target."""


class Row(TypedDict):
    ref_id: Id
    split: Id
    sentences: list[Sentence]
    raw_anns: Json[Annotation]
    raw_image_info: Json[Image]


def read(shards: Sequence[Shard], only: str | None) -> Reading:
    pictures: dict[str, PictureRecord] = {}
    objects: dict[str, ObjectRecord] = {}
    targets: dict[str, TargetRecord] = {}
    # The file named `test` holds testA, so the column gives the split.
    for where, row in (each for shard in shards for each in shard.checked(Row)):
        if only not in (None, row["split"]):
            continue
        picture = PictureRecord(**row["raw_image_info"])
        thing = _object(row["raw_anns"], picture)
        if thing.picture_id != picture.id:
            raise InputError(f"{where}: raw_anns is in image {thing.picture_id}, not in image {picture.id}.")
        if row["ref_id"] in targets:
            raise InputError(
                f"{where}: an earlier row has the ref_id {row['ref_id']}. Give the files of one dataset only."
            )
        if not row["sentences"]:
            raise InputError(f"{where}: it has no sentences.")
        require_inside(where, thing.box, picture)
        keep_once(where, "picture", picture, pictures)
        keep_once(where, "annotation", thing, objects)
        said = references_of(row["sentences"])
        targets[row["ref_id"]] = TargetRecord(row["ref_id"], thing.id, row["split"], said)
    return Reading(DatasetRecords(list(pictures.values()), list(objects.values()), list(targets.values())))


def target_of(shard: Shard, row: dict[str, Any], only: str | None) -> str | None:
    """Give the id of a checked row's target, if its split is wanted."""
    return id_text(row["ref_id"]) if only in (None, id_text(row["split"])) else None


def _object(row: Annotation, picture: PictureRecord) -> ObjectRecord:
    """Name the category where the picture is COCO's, since the files have only ids."""
    names = CATEGORIES if picture.file_name.startswith("COCO_") else {}
    return object_of(row, names.get(row["category_id"], f"category {row['category_id']}"))
