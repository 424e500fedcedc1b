"""Berkeley's copy of ReferIt: referit_query_SPLIT.json beside referit_bbox.json and referit_imsize.json."""

import os
import re
import reprlib
from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from evalsite.corpus.readers.coco import Side, companion
from evalsite.corpus.readers.files import load_json
from evalsite.corpus.readers.rows import Text, storable
from evalsite.corpus.records import (
    DatasetRecords,
    ObjectRecord,
    PictureRecord,
    Reading,
    ReadOptions,
    ReferenceRecord,
    TargetRecord,
)
from evalsite.errors import InputError

BOXES, SIZES, QUERIES = "referit_bbox.json", "referit_imsize.json", "referit_query_*.json"
CATEGORY = "region"
Corner = Annotated[int, Field(ge=0)]


def is_berkeley(path: Path) -> bool:
    if os.path.isdir(path):  # noqa: PTH112
        return any(path.glob(QUERIES)) or any(path.glob(BOXES))
    return os.path.isfile(path) and (path.name in (BOXES, SIZES) or path.match(QUERIES))  # noqa: PTH113


def read_berkeley(path: Path, options: ReadOptions, folders: Sequence[Path]) -> Reading:
    """A folder gives all its splits, and one referit_query file gives that split."""
    folder = path if os.path.isdir(path) else path.parent  # noqa: PTH112
    files = {
        _split_of(each): each for each in ([path] if path.match(QUERIES) else sorted(folder.glob(QUERIES)))
    }
    if not files:
        raise InputError(f"{folder}: there is no file of expressions, such as referit_query_test.json.")
    notes = [f"These files name no categories, so every object is a “{CATEGORY}”."]
    if {"train", "val", "trainval"} <= files.keys():
        notes.append(f"Left out {files.pop('trainval').name}, since train and val have their own files.")
    whole = files.pop("all") if "all" in files and len(files) > 1 else None
    first = next(iter(files.values()))
    pictures = _pictures(companion(first, SIZES, "pictures' sizes"))
    objects = _objects(companion(first, BOXES, "boxes"), pictures)
    targets: dict[str, TargetRecord] = {}
    for split, file in files.items():
        _add_targets(file, split, objects, targets)
    if whole:
        notes.append(_on_leaving_out(whole, targets))
    records = DatasetRecords(list(pictures.values()), list(objects.values()), list(targets.values()))
    # SAIAPR TC-12 keeps picture 38100 in 38/images.
    return Reading(
        records, notes, folders=[each for top in folders for each in top.glob("[0-9][0-9]/images")]
    )


def _on_leaving_out(whole: Path, targets: Container[str]) -> str:
    note = f"Left out {whole.name}, since the splits have their own files."
    if lost := sum(region not in targets for region, _ in _entries(whole, Any, "a list of expressions")):
        note += f" Targets that only it has: {lost:,}. To import those too, give that file by itself."
    return note


def _split_of(file: Path) -> str:
    if not (found := re.fullmatch(r"referit_query_(\w+)", file.stem)):
        raise InputError(f"{file}: its name must give its split, like referit_query_test.json. Rename it.")
    return found[1]


def _entries(path: Path, shape: Any, expected: str) -> Iterator[tuple[str, Any]]:
    document = load_json(path)
    if not isinstance(document, dict) or not document:
        raise InputError(f"{path}: it holds no entries. Expected names, each with {expected}.")
    validate = TypeAdapter(shape).validator.validate_python
    for key, value in document.items():
        try:
            yield storable(key), validate(value)
        except ValidationError as error:
            first = error.errors()[0]
            cause = first["ctx"]["error"] if first["type"] == "value_error" else f"should be {expected}"
            raise _fault(path, key, f"it {cause} (found {reprlib.repr(value)})") from error
        except ValueError as error:
            raise _fault(path, key, f"its name {error}") from error


def _fault(path: Path, key: str, cause: str) -> InputError:
    return InputError(f"{path}, entry {reprlib.repr(key)}: {cause}.")


def _pictures(path: Path) -> dict[str, PictureRecord]:
    # The id keeps its .jpg, since a bare number would also be looked for among COCO's pictures.
    sizes = _entries(path, tuple[Side, Side], "[width, height]")
    return {name: PictureRecord(name, name, *size) for name, size in sizes}


def _objects(path: Path, pictures: dict[str, PictureRecord]) -> dict[str, ObjectRecord]:
    objects = {}
    corners = _entries(
        path, tuple[Corner, Corner, Corner, Corner], "[left, top, right, bottom] in whole pixels"
    )
    for region, (left, top, right, bottom) in corners:
        name = f"{region.rpartition('_')[0]}.jpg"
        if (picture := pictures.get(name)) is None:
            raise _fault(path, region, f"its picture {name} is not in {SIZES}")
        if not (left <= right < picture.width and top <= bottom < picture.height):
            raise _fault(
                path,
                region,
                f"{[left, top, right, bottom]} is not a box in its {picture.width}x{picture.height} picture; "
                "a box here is the first and last pixel inside it, [left, top, right, bottom]",
            )
        box = (float(left), float(top), right - left + 1.0, bottom - top + 1.0)
        objects[region] = ObjectRecord(region, name, CATEGORY, box)
    return objects


def _add_targets(
    path: Path, split: str, objects: dict[str, ObjectRecord], targets: dict[str, TargetRecord]
) -> None:
    for region, texts in _entries(path, Annotated[list[Text], Field(min_length=1)], "a list of expressions"):
        if region not in objects:
            raise _fault(path, region, f"it is not in {BOXES}")
        if region in targets:
            other = f"referit_query_{targets[region].split}.json"
            raise _fault(
                path, region, f"it is also in {other}, and a target has one split. Leave one file out"
            )
        references = [ReferenceRecord(f"{region}_{n}", raw.strip(), raw) for n, raw in enumerate(texts)]
        targets[region] = TargetRecord(region, region, split, references)
