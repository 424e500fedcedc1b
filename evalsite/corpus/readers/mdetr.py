"""MDETR's finetune_DATASET_SPLIT.json: like COCO, but each of its "images" is one expression."""

import mmap
import os
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NotRequired

from analysis.messages import Option
from evalsite.corpus.options import PART
from evalsite.corpus.readers.coco import (
    Annotation,
    Image,
    category_names,
    object_of,
    require_known,
    tables_in,
)
from evalsite.corpus.readers.files import load_json
from evalsite.corpus.readers.rows import Id, Table, Text, table_in
from evalsite.corpus.readers.unc import misplaced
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

EXPECTED = 'MDETR annotations, with "images", "annotations" and "categories"'
FILES = "finetune_*_*.json"
NAME = re.compile(r"finetune_(?P<dataset>.+)_(?P<split>[A-Za-z0-9]+)")
IDS = "MDETR's files have no ref_id, so each target has its annotation's id. Outputs must use those ids."


class Caption(Image):
    original_id: Id
    caption: Text
    dataset_name: NotRequired[Text]


class Answer(Annotation):
    original_id: Id


def is_mdetr(path: Path) -> bool:
    if os.path.isdir(path):  # noqa: PTH112
        return any(path.glob(FILES))
    if path.suffix.lower() != ".json" or not _mentions_captions(path):
        return False
    try:
        first = table_in(load_json(path), path, "images", "id", EXPECTED).rows[:1]
    except InputError:
        return False
    marks = {"original_id", "tokens_negative", "dataset_name"}
    return any(isinstance(row, dict) and "caption" in row and marks & row.keys() for row in first)


def _mentions_captions(path: Path) -> bool:
    """Spares a large COCO file from being parsed twice."""
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return any(content.find("caption".encode(code)) >= 0 for code in ("utf-8", "utf-16-le"))
    except (OSError, ValueError):
        return False


def datasets_in(folder: Path) -> dict[str, list[Path]]:
    found = defaultdict(list)
    for file in sorted(folder.glob(FILES)):
        if not (named := NAME.fullmatch(file.stem)):
            raise InputError(f"{file}: it must have a name like finetune_refcoco_val.json. Rename it.")
        found[named["dataset"]].append(file)
    return dict(found)


def read_mdetr(path: Path, options: ReadOptions, folders: Sequence[Path]) -> Reading:
    files, part = [path], options.part
    if os.path.isdir(path):  # noqa: PTH112
        if not (found := datasets_in(path)):
            raise InputError(f"{path}: there is no file with a name like finetune_refcoco_val.json here.")
        files, part = found[_one_of(path, found, part)], None
    if options.split and len(files) > 1:
        raise InputError(
            f"{path}: these files name their splits. Leave out ", Option("split"), ", or give one file."
        )
    gathered = _Gathered()
    for file in files:
        named = NAME.fullmatch(file.stem)
        if not (split := options.split or (named and named["split"])):
            raise InputError(
                f"{file}: neither it nor its name gives its split. Name one with ", Option("split"), "."
            )
        gathered.read(file, split, part)
    if not gathered.targets:
        raise InputError(f"{path}: none of its captions has exactly one box.")
    targets = [TargetRecord(key, key, split, texts) for key, (split, texts) in gathered.targets.items()]
    records = DatasetRecords(list(gathered.pictures.values()), list(gathered.objects.values()), targets)
    skipped = (
        f"Skipped captions with no box or with several, which one box cannot answer: {gathered.skipped:,}."
    )
    return Reading(records, [IDS, skipped] if gathered.skipped else [IDS])


def _one_of(path: Path, names: Collection[str], part: str | None) -> str:
    if part is None and len(names) == 1:
        return next(iter(names))
    if part is None or part not in names:
        cause = "holds several datasets" if part is None else f"has no dataset called {part}"
        raise InputError(f"{path} {cause}. Choose ", PART, f" from: {', '.join(sorted(names))}.")
    return part


class _Gathered:
    def __init__(self) -> None:
        self.pictures: dict[str, PictureRecord] = {}
        self.objects: dict[str, ObjectRecord] = {}
        self.targets: dict[str, tuple[str, list[ReferenceRecord]]] = {}
        self.skipped = 0

    def read(self, path: Path, split: str, part: str | None) -> None:
        images, annotations, categories = tables_in(path, EXPECTED)
        captions: dict[str, tuple[int, Caption]] = {}
        for index, caption in images.checked(Caption):
            images.require_new(index, caption["id"], captions)
            captions[caption["id"]] = index, caption
        if not captions:
            raise InputError(f'{path}: "images" is empty.')
        names = category_names(categories)
        answers = _answers(annotations, captions, names)
        dataset = _one_of(path, {row.get("dataset_name", path.stem) for _, row in captions.values()}, part)
        for key, (index, caption) in captions.items():
            if caption.get("dataset_name", path.stem) != dataset:
                continue
            if len(answers[key]) != 1:
                self.skipped += 1
                continue
            picture = PictureRecord(
                caption["original_id"], caption["file_name"], caption["width"], caption["height"]
            )
            if self.pictures.setdefault(picture.id, picture) != picture:
                raise images.fault(index, f"original_id {picture.id} had another file_name or size before")
            row, answer = answers[key][0]
            if cause := self._add(picture, answer, names[answer["category_id"]], split, caption["caption"]):
                raise annotations.fault(row, cause)

    def _add(
        self, picture: PictureRecord, answer: Answer, category: str, split: str, text: str
    ) -> str | None:
        key = answer["original_id"]
        thing = object_of(answer, category)._replace(id=key, picture_id=picture.id)
        if cause := misplaced(thing.box, picture):
            return cause
        if self.objects.setdefault(key, thing) != thing:
            return f"original_id {key} had another picture, box or category before"
        first_split, references = self.targets.setdefault(key, (split, []))
        if first_split != split:
            return f"original_id {key} is also in the split {first_split}. Import the two files separately"
        references.append(ReferenceRecord(f"{key}_{len(references)}", text, text))
        return None


def _answers(
    table: Table, captions: Collection[str], categories: Collection[str]
) -> defaultdict[str, list[tuple[int, Answer]]]:
    """Rows and their places, by the id of the caption that they answer."""
    answers = defaultdict(list)
    for index, row in table.checked(Answer):
        require_known(table, index, row, captions, categories)
        answers[row["image_id"]].append((index, row))
    return answers
