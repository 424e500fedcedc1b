"""gRefCOCO: the UNC layout with grefs(SCHEME).json, where a ref may mean several objects or none."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, NotRequired, cast

from pydantic import BeforeValidator
from typing_extensions import TypedDict

from evalsite.corpus.readers.coco import companion, read_instances
from evalsite.corpus.readers.rows import Id
from evalsite.corpus.readers.unc import Ref, Sentence, choose_scheme, refs_in, target_of
from evalsite.corpus.records import DatasetRecords, Reading, ReadOptions
from evalsite.errors import InputError

NAME = re.compile(r"grefs\((.+)\)\.(json|p)")


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


class GeneralRef(TypedDict):
    ref_id: Id
    ann_id: Annotated[list[Id], BeforeValidator(_listed)]
    image_id: Id
    split: Id
    sentences: list[Sentence]
    no_target: NotRequired[bool]


def _files(path: Path) -> dict[str, Path]:
    """By scheme. Of a .p and a .json, the .json."""
    files = sorted(path.glob("grefs(*"), reverse=True) if os.path.isdir(path) else [path]  # noqa: PTH112
    return {found[1]: file for file in files if (found := NAME.fullmatch(file.name))}


def is_grefcoco(path: Path) -> bool:
    return bool(_files(path))


def read_grefcoco(path: Path, options: ReadOptions, folders: Sequence[Path]) -> Reading:
    if not (files := _files(path)):
        raise InputError(f"{path}: give the folder that holds instances.json and grefs(unc).json.")
    scheme = choose_scheme(path, sorted(files), options.scheme, "grefs({}).json")
    file = files[scheme]
    table = refs_in(file)
    pictures, objects = read_instances(companion(file, "instances.json", "boxes"))
    seen, targets, skipped = set[str](), [], Counter[str]()
    for index, row in table.checked(GeneralRef):
        table.require_new(index, row["ref_id"], seen)
        seen.add(row["ref_id"])
        if reason := _reason_to_skip(row):
            skipped[reason] += 1
            continue
        ref = cast(Ref, {**row, "ann_id": row["ann_id"][0]})
        targets.append(target_of(table, index, ref, pictures, objects))
    counts = ", ".join(f"{count:,} with {reason}" for reason, count in sorted(skipped.items()))
    if not targets:
        raise InputError(f"{file}: one box can answer none of its refs ({counts}).")
    note = (
        f"Skipped {skipped.total():,} of {len(table.rows):,} refs, which one box cannot answer: {counts}. "
        "Results on the rest are not results on gRefCOCO."
    )
    records = DatasetRecords(list(pictures.values()), list(objects.values()), targets, scheme)
    return Reading(
        records, [note] if skipped else [], schemes={key: each.name for key, each in files.items()}
    )


def _reason_to_skip(ref: GeneralRef) -> str | None:
    if ref.get("no_target") or set(ref["ann_id"]) <= {"-1"}:
        return "no target"
    if len(set(ref["ann_id"])) > 1:
        return "several targets"
    return None if ref["sentences"] else "no sentence"
