"""Refusing outputs whose ids would put the text on the wrong targets, until the user confirms them."""

from collections.abc import Collection, Mapping

from evalsite.corpus.coverage import coverage_of, fills_splits, looks_foreign
from evalsite.corpus.models import Dataset
from evalsite.corpus.options import CONFIRM, IDS
from evalsite.corpus.readers.output_columns import is_count
from evalsite.corpus.readers.predictions import Predictions
from evalsite.errors import InputError

SHORTEST_COUNT = 3
SHORTEST_NAMED_COUNT = 20
"""A column that is called `ref_id` is believed for longer."""


def refuse_row_numbers(dataset: Dataset, file: Predictions, split_by_id: Mapping[str, str]) -> None:
    """Refuse ids that only count the rows, unless the dataset itself numbers these targets so."""
    ids = {row.target_id for row in file.rows}
    if file.options.ids or len(ids) < (SHORTEST_NAMED_COUNT if file.ids else SHORTEST_COUNT):
        return
    if not is_count(ids):
        return
    splits = {split_by_id.get(each) for each in ids}
    is_whole = fills_splits(coverage_of(ids, split_by_id))
    starts_a_split = len(splits) == 1 and not splits & {None, "train"}
    if (is_whole or starts_a_split) if file.ids else (is_whole and None not in splits):
        return
    first = 0 if "0" in ids else 1
    raise InputError(
        f"{file.path}: its ids run from {first} to {first + len(ids) - 1:,}, so they look like row numbers, "
        f"not ids in {dataset}. Write each target's ref_id in the file. "
        "If they really are ids, say which kind with ",
        IDS,
        ", ref or ann.",
    )


def refuse_foreign(
    dataset: Dataset,
    file: Predictions,
    matched: Collection[str],
    unknown: int,
    in_all_files: Collection[str],
    unknown_in_all: int,
    split_by_id: Mapping[str, str],
) -> None:
    """Refuse a file whose ids match targets only as another dataset's would. `matched` are its ref ids."""
    coverage = coverage_of(matched, split_by_id)
    if file.options.confirm or not looks_foreign(coverage, unknown):
        return
    # Whoever gave the kind of ids that look like row numbers has confirmed them already.
    if file.options.ids and is_count({row.target_id for row in file.rows}):
        return
    touched = {each.split for each in coverage if each.covered}
    joined = [each for each in coverage_of(in_all_files, split_by_id) if each.split in touched]
    # A part of a whole run matches about as often as the whole does, even in a cut-down dataset.
    share = len(matched) / (len(matched) + unknown)
    share_of_all = len(in_all_files) / (len(in_all_files) + unknown_in_all)
    if 2 * share >= share_of_all and all(fills_splits([each]) for each in joined):
        return
    shares = ", ".join(f"{c.covered:,} of {c.targets:,} in {c.split}" for c in coverage if c.covered)
    raise InputError(
        f"{file.path}: these look like outputs for another dataset. Their ids match scattered targets in "
        f"{dataset} ({shares}), not whole splits{f', and {unknown:,} match none' if unknown else ''}. "
        "RefCOCO, RefCOCO+ and RefCOCOg, and their split schemes, use the same ids for different objects. "
        f"If they are for {dataset}, say so with ",
        CONFIRM,
        ".",
    )
