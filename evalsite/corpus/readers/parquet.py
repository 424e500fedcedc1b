"""The parquet copies of RefCOCO on Hugging Face: one file, or a folder of shards."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from evalsite.corpus import limits
from evalsite.corpus.readers import jxu, lmms
from evalsite.corpus.readers.further_columns import Further, further_columns
from evalsite.corpus.readers.shards import Shard
from evalsite.corpus.records import Reading, ReadOptions
from evalsite.errors import InputError

NUMBERED = re.compile(r"(?P<split>.+?)-(?P<number>\d{5})-of-(?P<of>\d{5})\b.*")
SPLIT = re.compile(r"train|val|validation|test[ABC]?")
SINGLE = re.compile(r"(dictionary<values=)?(bool|u?int|float|double|decimal|(large_)?string|date)")
"""Matches the Arrow types of a text, a number or a day."""
NO_DISTRACTORS = (
    "This copy has the targets but not the other objects in their pictures. Rule-based speakers, checks and "
    "the analysis of wrong boxes will know of no distractors except other targets."
)


def parquet_files(path: Path) -> list[Path]:
    """The file itself, or the shards in a folder as the hub lays it out; none for anything else."""
    if os.path.isdir(path):  # noqa: PTH112
        found = (each for depth in ("", "*/", "*/*/") for each in path.glob(f"{depth}*.parquet"))
        return sorted(each for each in found if not each.name.startswith("."))
    try:
        with path.open("rb") as file:
            return [path] if file.read(4) == b"PAR1" or path.suffix.lower() == ".parquet" else []
    except OSError:
        return []


def is_parquet(path: Path) -> bool:
    return bool(parquet_files(path)) and not os.path.exists(path / "instances.json")  # noqa: PTH110


def read_parquet(path: Path, options: ReadOptions, folders: Sequence[Path]) -> Reading:
    files = parquet_files(path)
    if not files:
        raise InputError(f"{path}: there is no .parquet file here.")
    _require_one_dataset(path, files)
    notes = _on_missing_shards(path, files)
    columns = {file: _columns(file) for file in files}
    shape = jxu if "raw_anns" in columns[files[0]] or "ref_id" in columns[files[0]] else lmms
    for file, present in columns.items():
        if missing := [name for name in shape.COLUMNS if name not in present]:
            raise InputError(
                f"{file}: there is no column {', '.join(missing)}. Expected the columns of lmms-lab/RefCOCO "
                f"({', '.join(lmms.COLUMNS)}) or of jxu124/refcoco ({', '.join(jxu.COLUMNS)})."
            )
    wanted = [*shape.COLUMNS, *shape.OPTIONAL]
    shards = [
        Shard(file, _split_of(file), partial(_rows, file, [name for name in wanted if name in columns[file]]))
        for file in files
    ]
    reading: Reading = shape.read(shards, options.split)
    if not reading.records.targets:
        which = "" if options.split is None else f" of the split {options.split}"
        raise InputError(f"{path}: there are no rows{which}.")
    kept, unkept = _further(shape, shards, options.split)
    records = reading.records._replace(columns=kept)
    return reading._replace(records=records, notes=(*notes, NO_DISTRACTORS, *reading.notes, *unkept))


def _further(shape: ModuleType, shards: Sequence[Shard], split: str | None) -> Further:
    """Read the columns that somebody has added to a copy. Those of lists or bytes are passed over."""
    known = {*shape.COLUMNS, *shape.OPTIONAL, *shape.UNUSED}
    own = {each.path: [name for name in _of_single_values(each.path) if name not in known] for each in shards}
    names = list(dict.fromkeys(name for each in own.values() for name in each))
    rows = (
        (key, [row.get(name) for name in names])
        for shard in shards
        if own[shard.path]
        for row in _rows(shard.path, [*shape.KEYS, *own[shard.path]])
        if (key := shape.target_of(shard, row, split))
    )
    return further_columns(names, rows)


def _of_single_values(file: Path) -> list[str]:
    with _opened(file) as opened:
        return [each.name for each in opened.schema_arrow if each.name and SINGLE.match(str(each.type))]


def _split_of(file: Path) -> str | None:
    if numbered := NUMBERED.fullmatch(file.stem):
        return numbered["split"]
    return next(filter(SPLIT.fullmatch, (file.stem, file.parent.name)), None)


def _require_one_dataset(path: Path, files: list[Path]) -> None:
    """RefCOCO and RefCOCO+ describe the same objects, so joining them would raise no other fault."""
    first: dict[str | None, tuple[Path, str | None, Path]] = {}
    for file in files:
        series = file.parent, numbered["of"] if (numbered := NUMBERED.fullmatch(file.stem)) else None
        *known, other = first.setdefault(_split_of(file), (*series, file))
        if tuple(known) != series:
            raise InputError(f"{path}: {other} and {file} seem to be of two datasets. Give one at a time.")


def _on_missing_shards(path: Path, files: list[Path]) -> list[str]:
    held = defaultdict(set)
    for file in files:
        if numbered := NUMBERED.fullmatch(file.stem):
            held[numbered["split"], int(numbered["of"])].add(numbered["number"])
    for (split, total), numbers in held.items():
        if len(numbers) < total and files == [path]:
            return [f"{path.name} is one of {total} shards. To import all of {split}, give their folder."]
        if len(numbers) < total:
            raise InputError(
                f"{path}: it has {len(numbers)} of the {total} shards of {split}. "
                "Add the others, or give one file by itself."
            )
    return []


@contextmanager
def _opened(file: Path) -> Iterator[Any]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        # Unbuffered, a whole row group of pictures would be read at once.
        with ParquetFile(file, buffer_size=2**20, pre_buffer=False) as opened:
            yield opened
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"{file}: cut short, damaged or not parquet ({cause}). "
            "If it came from `git clone`, run `git lfs pull` there."
        ) from error


def _columns(file: Path) -> list[str]:
    with _opened(file) as opened:
        groups = map(opened.metadata.row_group, range(opened.metadata.num_row_groups))
        chunks = (group.column(n) for group in groups for n in range(group.num_columns))
        size = sum(each.total_uncompressed_size for each in chunks if each.path_in_schema != "image.bytes")
        limits.require_size(file, size, limits.FILE_BYTES, "without its pictures, it unpacks to")
        return list(opened.schema_arrow.names)


def _rows(file: Path, columns: list[str]) -> Iterator[dict[str, Any]]:
    with _opened(file) as opened:
        for batch in opened.iter_batches(
            8 if "image" in columns else 256, columns=columns, use_threads=False
        ):
            yield from batch.to_pylist()
