"""Which targets the rows of outputs files are about."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from evalsite.corpus.models import Dataset
from evalsite.corpus.options import IDS
from evalsite.corpus.output_doubts import refuse_foreign, refuse_row_numbers
from evalsite.corpus.readers.predictions import Predictions
from evalsite.corpus.records import OutputRecord
from evalsite.errors import InputError

CLEARLY_MORE = 10
"""Some annotation ids are also ref ids, by chance: about one in thirty in RefCOCO."""

Targets = Mapping[str, Sequence[str]]
"""The ref ids that an id in a file stands for."""


class Matched(NamedTuple):
    sets: dict[str, list[str]]
    """By ref id, in the order of the files and their rows."""
    wrapped: int
    unknown: list[str]
    id_name: str
    """What the unknown ids were taken for."""
    notes: list[str]


def match(dataset: Dataset, files: Sequence[Predictions]) -> Matched:
    """Find each row's targets, and refuse a file whose ids are in doubt."""
    split_by_id = dict(dataset.targets.values_list("source_id", "split"))
    lookups, matches = _lookups(dataset, files, split_by_id), []
    sets: dict[str, list[str]] = defaultdict(list)
    unknown: dict[str, None] = {}
    in_files: Counter[str] = Counter()
    wrapped, names, shared, notes = 0, set(), set(), []
    for file in files:
        refuse_row_numbers(dataset, file, split_by_id)
        kind = file.ids or _kind_that_fits(dataset, file, lookups)
        targets, again = lookups[kind], wrapped_rows(file.rows)
        ids = dict.fromkeys(row.target_id for row in file.rows)
        if not any(each in targets for each in ids):
            raise InputError(
                f"{file.path}: no {kind}_id in it is a target in {dataset} (the first is {next(iter(ids))}"
                "). Are these outputs for another dataset, or listed by "
                f"{'annotation' if kind == 'ref' else 'ref'} id? If so, say which with ",
                IDS,
                ".",
            )
        for each, text in file.rows[: len(file.rows) - again]:
            for target in targets.get(each, ()):
                sets[target].append(text)
        missed = {each: None for each in ids if each not in targets}
        found = [target for each in ids for target in targets.get(each, ())]
        unknown |= missed
        in_files.update(found)
        matches.append((file, found, len(missed)))
        shared |= {each for each in ids if len(targets.get(each, ())) > 1}
        names.add(f"{kind}_id")
        wrapped += again
        if not file.ids:
            notes.append(f"Read the ids in {file.path.name} as {kind}_ids.")
    for matched in matches:
        refuse_foreign(dataset, *matched, sets, len(unknown), split_by_id)
    if shared:
        notes.append(f"Annotations with several targets, which each got the text: {len(shared):,}.")
    if joined := sum(count > 1 for count in in_files.values()):
        notes.append(f"Targets whose set is joined from several files: {joined:,}.")
    return Matched(dict(sets), wrapped, list(unknown), names.pop() if len(names) == 1 else "id", notes)


def _lookups(dataset: Dataset, files: Sequence[Predictions], refs: Iterable[str]) -> dict[str, Targets]:
    by_ann = defaultdict(list)
    if any(file.ids != "ref" for file in files):
        for ann, ref in dataset.targets.order_by("pk").values_list("object__source_id", "source_id"):
            by_ann[ann].append(ref)
    return {"ref": {ref: [ref] for ref in refs}, "ann": by_ann}


def _kind_that_fits(dataset: Dataset, file: Predictions, lookups: Mapping[str, Targets]) -> str:
    ids = {row.target_id for row in file.rows}
    refs, anns = (len(ids & lookups[kind].keys()) for kind in ("ref", "ann"))
    if not refs and not anns:
        raise InputError(
            f"{file.path}: no id in it is the ref_id or ann_id of a target in {dataset} "
            f"(the first is {file.rows[0].target_id}). Are these outputs for another dataset?"
        )
    if refs >= CLEARLY_MORE * anns or all(lookups["ref"].get(e) == lookups["ann"].get(e) for e in ids):
        return "ref"
    if anns >= CLEARLY_MORE * refs:
        return "ann"
    raise InputError(
        f"{file.path}: of its {len(ids):,} ids, {refs:,} are ref_ids in {dataset} and {anns:,} "
        "are ann_ids. Say which they are with ",
        IDS,
        ", ref or ann.",
    )


def wrapped_rows(rows: Sequence[OutputRecord]) -> int:
    """How many rows at the end are there only because a data loader went round to fill its last batch.

    Such a file gives every target one row, then begins again word for word, and stops part way.
    """
    targets = len({row.target_id for row in rows})
    again = rows[targets:]
    return len(again) if len(again) < targets and again == rows[: len(again)] else 0
