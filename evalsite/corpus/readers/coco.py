"""COCO's instances.json: pictures and the objects in them."""

import os
from collections.abc import Container
from pathlib import Path
from typing import Annotated, Any, NotRequired

from pydantic import AfterValidator, Field, FiniteFloat, PlainValidator, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from analysis.messages import Remedy
from evalsite.corpus.options import SCHEME
from evalsite.corpus.readers.files import load_json
from evalsite.corpus.readers.rows import Id, Table, Text, table_in
from evalsite.corpus.records import DatasetRecords, ObjectRecord, PictureRecord
from evalsite.errors import InputError

EXPECTED = 'COCO annotations, with "images", "annotations" and "categories"'

COCO_NAMES = (
    "person,bicycle,car,motorcycle,airplane,bus,train,truck,boat,traffic light,fire hydrant,,stop sign,"
    "parking meter,bench,bird,cat,dog,horse,sheep,cow,elephant,bear,zebra,giraffe,,backpack,umbrella,,,"
    "handbag,tie,suitcase,frisbee,skis,snowboard,sports ball,kite,baseball bat,baseball glove,skateboard,"
    "surfboard,tennis racket,bottle,,wine glass,cup,fork,knife,spoon,bowl,banana,apple,sandwich,orange,"
    "broccoli,carrot,hot dog,pizza,donut,cake,chair,couch,potted plant,bed,,dining table,,,toilet,,tv,laptop,"
    "mouse,remote,keyboard,cell phone,microwave,oven,toaster,sink,refrigerator,,book,clock,vase,scissors,"
    "teddy bear,hair drier,toothbrush"
)
"""In the order of their ids, from 1. COCO skips some."""
CATEGORIES = {str(number): name for number, name in enumerate(COCO_NAMES.split(","), 1) if name}

Side = Annotated[int, Field(gt=0, lt=2**31)]


class RunLengths(TypedDict):
    size: tuple[int, int]
    counts: list[int] | Annotated[str, Field(strict=True, pattern=r"^[!-~]*$")]


_masks: TypeAdapter[Any] = TypeAdapter(
    Annotated[
        list[list[FiniteFloat]] | RunLengths | list[RunLengths] | None, Field(union_mode="left_to_right")
    ]
)


def checked_mask(value: object) -> Any:
    try:
        return _masks.validate_python(value) or None
    except ValidationError:
        raise ValueError("should be a list of polygons, or run lengths with size and counts") from None


def checked_box(numbers: list[float]) -> list[float]:
    if len(numbers) != 4 or numbers[2] < 0 or numbers[3] < 0:
        raise ValueError("should be [x, y, width, height], with no negative size")
    return numbers


class Category(TypedDict):
    id: Id
    name: Text


class Image(TypedDict):
    id: Id
    file_name: Text
    width: Side
    height: Side


class Annotation(TypedDict):
    id: Id
    image_id: Id
    category_id: Id
    bbox: Annotated[list[FiniteFloat], AfterValidator(checked_box)]
    iscrowd: NotRequired[bool | None]
    segmentation: NotRequired[Annotated[Any, PlainValidator(checked_mask)]]


def read_coco(given: Path, scheme: str | None) -> DatasetRecords:
    """Read a COCO file, or a folder's instances.json, as a dataset with objects and no targets."""
    if scheme is not None:
        raise InputError(f"{given}: ", SCHEME, f" {scheme} needs a folder that holds refs({scheme}).p.")
    path = given / "instances.json" if os.path.isdir(given) else given  # noqa: PTH112
    pictures, objects = read_instances(path)
    if not objects:
        raise InputError(f'{path}: "annotations" is empty, so there are no objects to describe.')
    return DatasetRecords(list(pictures.values()), list(objects.values()), [])


def companion(file: Path, name: str, holding: str) -> Path:
    """Give the path of another file that must be beside this one, and that holds its boxes or the like."""
    if not os.path.lexists(other := file.with_name(name)):
        remedy = Remedy("Put the two in one folder.", "Choose the files together, or a zip that holds them.")
        raise InputError(f"{file} needs {name}, which holds its {holding}. ", remedy, field="data_files")
    return other


def read_instances(path: Path) -> tuple[dict[str, PictureRecord], dict[str, ObjectRecord]]:
    """Pictures and objects by id, in the order of the file."""
    images, annotations, categories = tables_in(path, EXPECTED)
    pictures = _pictures(images)
    return pictures, _objects(annotations, pictures, category_names(categories))


def tables_in(path: Path, expected: str) -> list[Table]:
    document = load_json(path)
    return [
        table_in(document, path, name, "id", expected) for name in ("images", "annotations", "categories")
    ]


def category_names(table: Table) -> dict[str, str]:
    names: dict[str, str] = {}
    for index, row in table.checked(Category):
        table.require_new(index, row["id"], names)
        names[row["id"]] = row["name"]
    return names


def _pictures(table: Table) -> dict[str, PictureRecord]:
    pictures: dict[str, PictureRecord] = {}
    for index, row in table.checked(Image):
        table.require_new(index, row["id"], pictures)
        pictures[row["id"]] = PictureRecord(**row)
    return pictures


def _objects(
    table: Table, pictures: dict[str, PictureRecord], categories: dict[str, str]
) -> dict[str, ObjectRecord]:
    objects: dict[str, ObjectRecord] = {}
    for index, row in table.checked(Annotation):
        table.require_new(index, row["id"], objects)
        require_known(table, index, row, pictures, categories)
        objects[row["id"]] = object_of(row, categories[row["category_id"]])
    return objects


def require_known(
    table: Table, index: int, row: Annotation, images: Container[str], categories: Container[str]
) -> None:
    if row["image_id"] not in images:
        raise table.fault(index, f'image_id {row["image_id"]} is not among the "images"')
    if row["category_id"] not in categories:
        raise table.fault(index, f'category_id {row["category_id"]} is not among the "categories"')


def object_of(row: Annotation, category: str) -> ObjectRecord:
    x, y, width, height = row["bbox"]
    crowd, mask = bool(row.get("iscrowd")), row.get("segmentation")
    return ObjectRecord(row["id"], row["image_id"], category, (x, y, width, height), crowd, mask)
