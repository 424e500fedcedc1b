"""Listing, importing and reading datasets and systems."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from django.core.files.storage import FileSystemStorage, default_storage

from analysis.messages import message_of
from evalsite.corpus import datasets, messages, score_imports
from evalsite.corpus import outputs as stored_outputs
from evalsite.corpus.lookup import find_dataset, require, require_split, texts_by_target
from evalsite.corpus.models import HUMAN, Dataset
from evalsite.corpus.names import check_name
from evalsite.corpus.readers.headers import NoHeader
from evalsite.corpus.readers.scores import ScoreOptions
from evalsite.corpus.records import LAYOUTS
from evalsite.corpus.withdrawal import erased_from
from evalsite.demo.corpus import SYSTEMS, create_shapes
from evalsite.errors import InputError
from evalsite.inventory.listing import LISTS
from evalsite.reports.columns import with_columns
from refstudy.backend.caller import say, warn
from refstudy.backend.wording import FRAME, FRAMES_FOLDER

LISTED = {
    "datasets": ["name", "pictures", "targets", "systems", "models", "created"],
    "systems": ["name", "dataset", "expressions", "origin", "created"],
    "models": ["name", "dataset", "trained", "kind", "created"],
    "studies": ["name", "kind", "state", "dataset", "archived", "created"],
}
"""The columns that a list has even while it is empty."""
OF_TARGETS = {
    "ref_id": "source_id",
    "split": "split",
    "image_id": "object__picture__source_id",
    "file_name": "object__picture__file_name",
    "ann_id": "object__source_id",
    **{name: f"object__{name}" for name in ("category", "x", "y", "width", "height")},
    "path": "object__picture__file",
}


def listing(sort: str) -> pd.DataFrame:
    rows = LISTS[sort]()
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=LISTED[sort])


def targets(dataset: str, split: str | None) -> pd.DataFrame:
    found = find_dataset(dataset)
    rows, references = _rows(found, split, *OF_TARGETS.values()), texts_by_target(found, HUMAN, split)
    frame = pd.DataFrame(
        [(*cells, _path_of(file), references.get(key, [])) for key, *cells, file in rows],
        columns=[*OF_TARGETS, "references"],
    )
    return with_columns(frame, found)


def outputs(dataset: str, system: str, split: str | None) -> pd.DataFrame:
    found = find_dataset(dataset)
    rows, texts = _rows(found, split, "source_id", "split"), texts_by_target(found, system, split)
    said = [(*cells, text) for key, *cells in rows for text in texts.get(key, [])]
    return pd.DataFrame(said, columns=["ref_id", "split", "text"])


def _rows(dataset: Dataset, split: str | None, *fields: str) -> list[tuple[Any, ...]]:
    if split is not None:
        require_split(dataset, split)
    if erased := erased_from(dataset):
        warn(erased)
    chosen = dataset.targets.all() if split is None else dataset.targets.filter(split=split)
    return list(chosen.order_by("pk").values_list("pk", *fields))


def _path_of(file: str) -> str | None:
    """Give the path of our copy of a picture, unless there is none or it is in a bucket."""
    return default_storage.path(file) if file and isinstance(default_storage, FileSystemStorage) else None


@contextmanager
def _as_file(source: Path | bytes) -> Iterator[Path]:
    """Give a file's own path, or that of a temporary file which holds a frame's rows."""
    if isinstance(source, Path):
        yield source
        return
    with TemporaryDirectory(prefix=FRAMES_FOLDER) as folder:
        Path(folder, FRAME).write_bytes(source)
        try:
            yield Path(folder, FRAME)
        except InputError as error:
            if isinstance(error.__cause__, NoHeader):
                raise InputError(
                    message_of(error), " An index counts as a column if it has a name."
                ) from error
            raise


def import_dataset(name: str, source: Path | bytes, images: Path | None, **options: Any) -> None:
    with _as_file(source) as path:
        result = datasets.import_dataset(name, path, images, say, **options)
    say(messages.dataset_summary(result))
    for warning in messages.dataset_warnings(result):
        warn(warning)


def import_demo(name: str) -> None:
    check_name("dataset", name)
    targets = create_shapes(name).targets.count()
    say(f"{name} has {targets:,} targets in drawn scenes, and the systems {', '.join(SYSTEMS)}.")


def import_outputs(dataset: str, system: str, source: list[Path | bytes], **options: Any) -> None:
    with ExitStack() as files:
        paths = [files.enter_context(_as_file(each)) for each in source]
        result = stored_outputs.import_outputs(dataset, system, *paths, **options)
    say(messages.outputs_summary(result, dataset, system))
    for warning in messages.outputs_warnings(result, dataset):
        warn(warning)


def import_scores(dataset: str, system: str, source: Path | bytes, replace: bool, **options: Any) -> None:
    if options["boxes"] is not None:
        require("form of boxes", options["boxes"], LAYOUTS)
    with _as_file(source) as path:
        found = score_imports.read_import(find_dataset(dataset), system, path, ScoreOptions(**options))
    say(score_imports.store_import(found, replace))
