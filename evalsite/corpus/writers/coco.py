"""COCO's instances.json."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from pycocotools import mask as masks

from evalsite.corpus.readers.coco import CATEGORIES
from evalsite.corpus.records import DatasetRecords, ObjectRecord


def written_id(source_id: str) -> int | str:
    """Other programs look ids up as integers. One such as 007 stays text, or it would change."""
    return int(source_id) if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", source_id) else source_id


def category_ids(objects: Iterable[ObjectRecord]) -> dict[str, int]:
    """We store names only. COCO's keep COCO's ids, which detectors' outputs are matched by."""
    names = sorted({each.category for each in objects})
    if set(names) <= set(CATEGORIES.values()):
        return {name: int(number) for number, name in CATEGORIES.items() if name in names}
    return {name: number for number, name in enumerate(names, 1)}


def instances(records: DatasetRecords, file_names: Mapping[str, str]) -> dict[str, Any]:
    categories = category_ids(records.objects)
    return {
        "info": {"description": "Exported by Refstudy"},
        "licenses": [],
        "images": [
            each._asdict() | {"id": written_id(each.id), "file_name": file_names[each.id]}
            for each in records.pictures
        ],
        "annotations": [
            {
                "id": written_id(each.id),
                "image_id": written_id(each.picture_id),
                "category_id": categories[each.category],
                "bbox": each.box,
                "area": _area(each),
                "iscrowd": int(each.crowd),
                "segmentation": each.mask or [],
            }
            for each in records.objects
        ],
        "categories": [{"id": key, "name": name, "supercategory": name} for name, key in categories.items()],
    }


def _area(found: ObjectRecord) -> float:
    if not found.mask:
        return found.box[2] * found.box[3]
    return sum(map(_area_of_part, found.mask if isinstance(found.mask, list) else [found.mask]))


def _area_of_part(part: Any) -> float:
    if isinstance(part, list):
        x, y = np.reshape(part[: len(part) // 2 * 2], (-1, 2)).T
        return float(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2)
    counts = part["counts"]
    return float(masks.area(part) if isinstance(counts, str) else sum(counts[1::2]))
