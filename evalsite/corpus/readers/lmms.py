"""Parquet in the shape of lmms-lab/RefCOCO: a row is an annotation, its expressions and its picture."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import Annotated, Any, NotRequired

from pydantic import Field, FiniteFloat
from typing_extensions import TypedDict

from analysis.messages import Option
from evalsite.corpus.images import decode
from evalsite.corpus.readers.rows import Id, Text, id_text
from evalsite.corpus.readers.shards import Shard, keep_once, require_inside
from evalsite.corpus.records import (
    DatasetRecords,
    ObjectRecord,
    PictureRecord,
    Reading,
    ReferenceRecord,
    Result,
    TargetRecord,
)
from evalsite.errors import InputError

COLUMNS = ("question_id", "image", "answer", "bbox", "file_name")
OPTIONAL = ("segmentation", "iscrowd")
KEYS, UNUSED = ("question_id",), ("question",)
# UNC's file names end in a number that tells the targets of one picture apart.
COCO_NAME = re.compile(r"(COCO_[a-z]+2014_(\d{12}))(_\d+)?\.jpg")
NO_REF_IDS = (
    "This copy has no ref_id and no categories. A target's id is its split and its annotation id, such as "
    "{}, so outputs keyed by UNC's ref_id will not match. Key them by annotation id."
)


class Embedded(TypedDict):
    bytes: Annotated[bytes, Field(strict=True)]


class Row(TypedDict):
    question_id: Id
    image: Embedded
    answer: Annotated[list[Text], Field(min_length=1)]
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    file_name: Text
    segmentation: NotRequired[list[FiniteFloat] | None]
    iscrowd: NotRequired[bool | None]


def read(shards: Sequence[Shard], split: str | None) -> Reading:
    """`split` picks among files whose names give theirs, and is the split of any whose name does not."""
    pictures: dict[str, PictureRecord] = {}
    objects: dict[str, ObjectRecord] = {}
    said: dict[tuple[str, str], list[str]] = {}
    damage: dict[str, str] = {}
    rows = 0
    for own, where, row in _rows(shards, split):
        picture = _picture(where, row)
        if picture.id not in pictures and (cause := _damage(row)):
            damage[picture.id] = f"The embedded {picture.file_name} {cause}."
        keep_once(where, "picture", picture, pictures)
        require_inside(where, row["bbox"], picture)
        keep_once(where, "annotation", _object(row, picture), objects)
        texts = said.setdefault((own, row["question_id"]), [])
        earlier = set(texts)
        texts += [text for text in row["answer"] if text not in earlier]
        rows += 1
    targets = [_target(*key, texts) for key, texts in said.items()]
    records = DatasetRecords(list(pictures.values()), list(objects.values()), targets)
    notes = _notes(targets, rows) + list(damage.values())[:10]
    return Reading(records, notes, partial(_each_embedded, shards, split, damage))


def _rows(shards: Sequence[Shard], split: str | None) -> Iterator[tuple[str, str, Row]]:
    """Give each row that is wanted, after its split and the words that name it."""
    for shard in shards:
        if not (own := shard.split or split):
            raise InputError(
                f"{shard.path}: its name does not say which split it is. Add ", Option("split"), " NAME."
            )
        if split in (None, own):
            yield from ((own, where, row) for where, row in shard.checked(Row))


def target_of(shard: Shard, row: dict[str, Any], split: str | None) -> str | None:
    """Give the id of a checked row's target, if its split is wanted."""
    own = shard.split or split
    return f"{own}-{id_text(row['question_id'])}" if split in (None, own) else None


def _each_embedded(
    shards: Sequence[Shard],
    split: str | None,
    damaged: Collection[str],
    ids: Collection[str],
    work: Callable[[bytes], Result],
) -> dict[str, Result]:
    """Read the files again for their pictures, which are too many to hold: see `records.SuppliedPictures`."""
    wanted, results = set(ids).difference(damaged), dict[str, Result]()
    for _, where, row in _rows(shards, split):
        if len(results) == len(wanted):
            break
        if (key := _picture(where, row).id) in wanted and key not in results:
            results[key] = work(row["image"]["bytes"])
    return results


def _damage(row: Row) -> str | None:
    try:
        with decode.opened(row["image"]["bytes"]) as image:
            decode.require_whole(image)
    except decode.UnusablePictureError as error:
        return str(error)
    return None


def _picture(where: str, row: Row) -> PictureRecord:
    try:
        with decode.opened(row["image"]["bytes"]) as image:
            width, height = image.size
    except decode.UnusablePictureError as error:
        raise InputError(f"{where}: the image {error}.") from error
    if coco := COCO_NAME.fullmatch(row["file_name"]):
        return PictureRecord(str(int(coco[2])), f"{coco[1]}.jpg", width, height)
    return PictureRecord(row["file_name"], row["file_name"], width, height)


def _object(row: Row, picture: PictureRecord) -> ObjectRecord:
    polygon = row.get("segmentation")
    mask = [polygon] if polygon else None
    return ObjectRecord(row["question_id"], picture.id, "object", row["bbox"], bool(row.get("iscrowd")), mask)


def _target(split: str, annotation: str, texts: list[str]) -> TargetRecord:
    # A bare annotation id could be in two splits, and could pass for another object's ref_id.
    key = f"{split}-{annotation}"
    references = [ReferenceRecord(f"{key}-{number}", text, text) for number, text in enumerate(texts, 1)]
    return TargetRecord(key, annotation, split, references)


def _notes(targets: list[TargetRecord], rows: int) -> list[str]:
    notes = [NO_REF_IDS.format(target.id) for target in targets[:1]]
    shared = sum(count > 1 for count in Counter(target.object_id for target in targets).values())
    if shared or rows > len(targets):
        notes.append(
            f"Rows joined to an earlier one for the same annotation and split: {rows - len(targets):,}. "
            f"Annotations in more than one split: {shared:,}. The val of lmms-lab/RefCOCO appears to join "
            "UNC's and Google's, so scores on it cannot be compared with those on either."
        )
    return notes
