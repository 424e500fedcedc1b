"""The UNC layout of RefCOCO, RefCOCO+, RefCOCOg and RefCLEF: instances.json beside refs(SCHEME).p."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NotRequired

from typing_extensions import TypedDict

from analysis.messages import Message, Option
from evalsite.corpus.options import SCHEME
from evalsite.corpus.readers.boxes import coco_hint
from evalsite.corpus.readers.coco import companion, read_coco, read_instances
from evalsite.corpus.readers.files import load_json, load_pickle
from evalsite.corpus.readers.rows import Id, Kept, Table, Text
from evalsite.corpus.readers.signatures import is_table
from evalsite.corpus.records import (
    Box,
    DatasetRecords,
    ObjectRecord,
    PictureRecord,
    Reading,
    ReadOptions,
    ReferenceRecord,
    TargetRecord,
    by_column,
)
from evalsite.errors import InputError

COMBINED = re.compile(r"test[ABC]{2,3}")
USUAL_SCHEMES = ("unc", "umd")
LAYOUT = "the folder that holds instances.json and a file such as refs(unc).p, or a COCO .json file"


class Sentence(TypedDict):
    sent_id: Id
    sent: Text
    raw: NotRequired[Text]


class Ref(TypedDict):
    ref_id: Id
    ann_id: Id
    image_id: Id
    split: Id
    sentences: list[Sentence]


class ExportedRef(Ref):
    columns: NotRequired[Kept]


def schemes_in(folder: Path) -> list[str]:
    return sorted(path.name.removeprefix("refs(").removesuffix(").p") for path in folder.glob("refs(*).p"))


def is_unc(path: Path) -> bool:
    return os.path.isdir(path) and bool(schemes_in(path))  # noqa: PTH112


def read_layout(path: Path, options: ReadOptions, folders: Sequence[Path]) -> Reading:
    records, notes = _with_split_whole(read_unc(path, options.scheme), options.split)
    return Reading(records, notes, schemes={scheme: f"refs({scheme}).p" for scheme in schemes_in(path)})


def read_unc(folder: Path, scheme: str | None = None) -> DatasetRecords:
    """Without a refs file, or given a COCO file by itself, the dataset has objects and no targets."""
    if is_coco(folder):
        return read_coco(folder, scheme)
    _require_layout(folder)
    scheme = choose_scheme(folder, schemes_in(folder), scheme)
    pictures, objects = read_instances(companion(folder / f"refs({scheme}).p", "instances.json", "boxes"))
    table, targets = refs_in(folder / f"refs({scheme}).p"), dict[str, TargetRecord]()
    kept = []
    for index, ref in table.checked(ExportedRef):
        table.require_new(index, ref["ref_id"], targets)
        targets[ref["ref_id"]] = target_of(table, index, ref, pictures, objects)
        if "columns" in ref:
            kept.append((ref["ref_id"], ref["columns"]))
    scenes = list(pictures.values()), list(objects.values())
    return DatasetRecords(*scenes, list(targets.values()), scheme, by_column(kept))


def is_coco(path: Path) -> bool:
    """Tell whether this is a JSON file that is no table, or a folder with instances.json and no refs."""
    if path.suffix.lower() == ".json" and not os.path.isdir(path):  # noqa: PTH112
        return not is_table(path)
    return os.path.exists(path / "instances.json") and not schemes_in(path)  # noqa: PTH110


def _require_layout(folder: Path) -> None:
    # Unlike Path's methods, these answer False for a name that is too long or may not be looked at.
    if not os.path.exists(folder):  # noqa: PTH110
        raise InputError(f"{folder}: there is no such folder.")
    if not folder.is_dir():
        advice = "Unzip it, then give" if folder.suffix.lower() == ".zip" else "Give"
        raise InputError(f"{folder}: this is a file, not a folder. {advice} {LAYOUT}.")
    if not schemes_in(folder):
        inside = sorted({str(path.parent) for path in folder.glob("*/refs(*).p")})
        inside = inside or sorted(map(str, [*folder.glob("*.json"), *folder.glob("*/instances*.json")]))[:5]
        advice = f"Did you mean {' or '.join(inside)}?" if inside else f"Give {LAYOUT}."
        raise InputError(f"{folder}: there is no refs(...).p file here. {advice}")


def choose_scheme(folder: Path, present: list[str], asked: str | None, file: str = "refs({}).p") -> str:
    for scheme in USUAL_SCHEMES if asked is None else [asked]:
        if scheme in present:
            return scheme
    if asked is None and len(present) == 1:
        return present[0]
    cause = "there are several refs files" if asked is None else f"there is no {file.format(asked)}"
    raise InputError(f"{folder}: {cause}. Choose ", SCHEME, f" from: {', '.join(present)}.")


def refs_in(path: Path) -> Table:
    refs = load_json(path) if path.suffix == ".json" else load_pickle(path)
    if not isinstance(refs, list) or not refs:
        raise InputError(f"{path}: it holds no list of refs.")
    return Table(path, "refs", "ref_id", refs)


def target_of(
    table: Table, index: int, ref: Ref, pictures: dict[str, PictureRecord], objects: dict[str, ObjectRecord]
) -> TargetRecord:
    if cause := _fault_in(ref, pictures, objects):
        raise table.fault(index, cause)
    return TargetRecord(ref["ref_id"], ref["ann_id"], ref["split"], references_of(ref["sentences"]))


def references_of(sentences: list[Sentence]) -> list[ReferenceRecord]:
    return [
        ReferenceRecord(each["sent_id"], each["sent"], each.get("raw", each["sent"])) for each in sentences
    ]


def _fault_in(ref: Ref, pictures: dict[str, PictureRecord], objects: dict[str, ObjectRecord]) -> str | None:
    annotation = f"ann_id {ref['ann_id']}"
    found = objects.get(ref["ann_id"])
    if found is None:
        return f"{annotation} is not in instances.json"
    if found.picture_id != ref["image_id"]:
        return (
            f"image_id is {ref['image_id']}, but instances.json has {annotation} in image {found.picture_id}"
        )
    picture = pictures[found.picture_id]
    if not mostly_inside(found.box, picture):
        return (
            f"in instances.json, the bbox {list(found.box)} of {annotation} {_outside(picture)}"
            f"{coco_hint(pictures.values(), objects.values())}"
        )
    if not ref["sentences"]:
        return "it has no sentences"
    return None


def mostly_inside(box: Box, picture: PictureRecord) -> bool:
    """Workers can draw only on the picture, so no answer could reach an IoU of 0.5 with any other box."""
    x, y, width, height = box
    across = max(0, min(x + width, picture.width) - max(x, 0))
    down = max(0, min(y + height, picture.height) - max(y, 0))
    return 2 * across * down >= width * height > 0


def misplaced(box: Box, picture: PictureRecord) -> str | None:
    """What is wrong with a box that is not mostly inside."""
    if mostly_inside(box, picture):
        return None
    hint = coco_hint([picture], [ObjectRecord("", picture.id, "", box)])
    return f"the bbox {list(box)} {_outside(picture)}{hint}"


def _outside(picture: PictureRecord) -> str:
    return (
        f"is empty or mostly outside its {picture.width}x{picture.height} picture; "
        "a bbox is [x, y, width, height] in pixels"
    )


def _with_split_whole(records: DatasetRecords, split: str | None) -> tuple[DatasetRecords, list[str]]:
    """Move into `split` every target that refer.py would give for it, and also give what to warn of.

    RefCLEF has combined labels: a ref in testAB counts in testA and testB, but a target has one split.
    """
    shared = Counter(each.split for each in records.targets if COMBINED.fullmatch(each.split))
    parts = sorted({f"test{letter}" for label in shared for letter in label.removeprefix("test")})
    if not shared and split is None:
        return records, []
    if split is None:
        counts = ", ".join(f"{count:,} in {label}" for label, count in sorted(shared.items()))
        note = (
            f"Refs with combined labels are splits of their own here ({counts}), but UNC's refer.py "
            f"counts them in {' and '.join(parts)}. To have one of those whole, import under another name "
            "and give it as "
        )
        return records, [Message(note, Option("split"), ".")]
    if split not in parts:
        advice = f"Choose from: {', '.join(parts)}." if parts else "Leave it out."
        raise InputError(
            Option("split"),
            f" {split}: these refs name their splits, and none has a combined label that includes it. "
            f"{advice}",
        )
    moved = {label for label in shared if split[-1] in label}
    targets = [each._replace(split=split) if each.split in moved else each for each in records.targets]
    others = " and ".join(each for each in parts if each != split)
    return records._replace(targets=targets), [
        f"{split} includes the refs labelled {' or '.join(sorted(moved))}. "
        f"Shared refs are missing from {others}."
    ]
