"""The UNC layout, as its refer.py and our own reader expect it."""

import hashlib
import json
import pickle
import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from evalsite.corpus.copies import read_stored
from evalsite.corpus.export_folder import Contents
from evalsite.corpus.images.decode import UnusablePictureError
from evalsite.corpus.images.metadata import without_metadata
from evalsite.corpus.records import DatasetRecords, by_target
from evalsite.corpus.writers.coco import category_ids, instances, written_id
from evalsite.errors import InputError

PICTURES = "images/mscoco/images/train2014"
REFCLEF_PICTURES = "images/saiapr_tc-12"
# Folders have no dot and files have one, so that no picture's name is another's folder.
PICTURE_PATH = re.compile(r"([\w+-]+/)*\w[\w+.() -]*\.\w+")
WINDOWS_DEVICE = re.compile(r"(^|/)(con|prn|aux|nul|com\d|lpt\d) *($|[./])", re.IGNORECASE)
LONGEST_NAME = 200


def safe_name(name: str) -> str:
    """One step of a path on any system."""
    plain = re.sub(r"[^\w+-]", "_", name).encode()[:LONGEST_NAME].decode(errors="ignore")
    return f"{plain}_" if WINDOWS_DEVICE.search(plain) else plain


def unc_contents(records: DatasetRecords, stored: Mapping[str, str], name: str) -> Contents:
    """The folder `name`, and the pictures beside it. `stored` gives our copies' names by picture id."""
    file_names = _file_names(records, stored)
    place = REFCLEF_PICTURES if name == "refclef" else PICTURES
    contents: dict[str, Callable[[], bytes]] = {
        f"{place}/{file_names[picture]}": partial(_picture, file, file_names[picture])
        for picture, file in stored.items()
    }
    if records.targets:
        refs = f"{name}/refs({safe_name(records.scheme or 'unc')}).p"
        contents[refs] = lambda: pickle.dumps(_refs(records, file_names), protocol=2)
    # Last, so that an export that was cut short cannot be imported. ASCII, as refer.py names no encoding.
    contents[f"{name}/instances.json"] = lambda: json.dumps(instances(records, file_names)).encode()
    return contents


def _picture(file: str, name: str) -> bytes:
    """We store a picture as it came, so every export removes its metadata."""
    try:
        return without_metadata(read_stored(file))
    except UnusablePictureError as error:
        raise InputError(f"The picture {name} cannot be exported: our copy {error}.") from error


def _file_names(records: DatasetRecords, stored: Mapping[str, str]) -> dict[str, str]:
    """Each picture's own name, unless it would leave the folder, or clash where case is ignored."""
    names, taken = {}, set()
    for picture in records.pictures:
        name = picture.file_name
        portable = PICTURE_PATH.fullmatch(name) and not WINDOWS_DEVICE.search(name)
        if not portable or len(name.encode()) > LONGEST_NAME or name.casefold() in taken:
            extension = PurePosixPath(stored.get(picture.id, "")).suffix or ".jpg"
            name = hashlib.sha256(f"{picture.id}/{name}".encode()).hexdigest()[:24] + extension
        names[picture.id] = name
        taken.add(name.casefold())
    return names


def _refs(records: DatasetRecords, file_names: Mapping[str, str]) -> list[dict[str, Any]]:
    objects, categories = {each.id: each for each in records.objects}, category_ids(records.objects)
    refs, columns = [], by_target(records.columns)
    for target in records.targets:
        found = objects[target.object_id]
        picture = PurePosixPath(file_names[found.picture_id])
        sentences = [
            {"sent_id": written_id(each.id), "raw": each.raw, "sent": each.text, "tokens": each.text.split()}
            for each in target.references
        ]
        refs.append(
            {
                "ref_id": written_id(target.id),
                "ann_id": written_id(found.id),
                "image_id": written_id(found.picture_id),
                "category_id": categories[found.category],
                "split": target.split,
                "file_name": f"{picture.stem}_{safe_name(found.id)}{picture.suffix}",
                "sent_ids": [each["sent_id"] for each in sentences],
                "sentences": sentences,
            }
            | ({"columns": columns[target.id]} if target.id in columns else {})
        )
    return refs
