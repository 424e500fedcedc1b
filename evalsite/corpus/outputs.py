"""Importing, storing and exporting what a system said."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from evalsite.corpus.bulk import insert
from evalsite.corpus.coverage import Coverage, coverage_of
from evalsite.corpus.lookup import find_dataset, require_targets, texts_by_target
from evalsite.corpus.models import Dataset, Expression, System
from evalsite.corpus.names import check_system_name
from evalsite.corpus.options import OR_REPLACE, SYSTEM_COLUMN
from evalsite.corpus.readers.predictions import OutputOptions, Predictions, read_outputs
from evalsite.corpus.records import OutputRecord
from evalsite.corpus.target_match import Matched, match
from evalsite.errors import InputError
from evalsite.storage.database import writing

DECODER = re.compile(r"[a-z][a-z0-9-]*(:{0}(,{0})*)?".format(r"[a-z][a-z0-9_-]*=[\w.+-]+"))
MOST_SYSTEMS = 100
"""That one import may make. A column with more values is hardly one of systems."""


class Changes(NamedTuple):
    """Numbers of targets."""

    added: int
    replaced: int
    unchanged: int
    removed: int


class Plan(NamedTuple):
    """The targets that storing would change, by their primary keys."""

    new: dict[int, Sequence[str]]
    differing: dict[int, Sequence[str]]
    removed: list[int]


class TextConflict(InputError):
    """The system already has different text for some of the targets, or another origin."""


class SystemImport(NamedTuple):
    changes: Changes
    matched: Matched
    coverage: list[Coverage]
    system_coverage: list[Coverage]


class OutputsImport(NamedTuple):
    systems: dict[str, SystemImport]
    """By name. There are several if a column told them apart."""
    columns: list[str]
    decoder: str | None


def import_outputs(
    dataset_name: str,
    system: str,
    *paths: Path,
    replace: bool = False,
    decoder: str | None = None,
    **options: Any,
) -> OutputsImport:
    """Import the files' expressions as a system. `options` are fields of `OutputOptions`."""
    check_system_name(system)
    if decoder is not None:
        check_decoder(decoder)
    dataset = find_dataset(dataset_name)
    require_targets(dataset)
    return import_rows(dataset, system, read_files(paths, OutputOptions(**options)), replace, decoder)


def read_files(paths: Sequence[Path], options: OutputOptions) -> list[Predictions]:
    files = [read_outputs(path, options) for path in paths]
    for first, second in combinations(paths, 2):
        if first.samefile(second):
            raise InputError(f"{second}: this file is given twice, which would double every set.")
    return files


def check_decoder(decoder: str) -> None:
    if not DECODER.fullmatch(decoder):
        raise InputError(
            f"A decoder is a name with any settings, such as greedy or beam:width=5,temperature=0.1; "
            f"found {decoder!r}."
        )


def import_rows(
    dataset: Dataset, system: str, files: Sequence[Predictions], replace: bool, decoder: str | None
) -> OutputsImport:
    """Store the files as a system, or as one for each value of their system column: all, or none."""
    systems = match_systems(dataset, system, files)
    origin = {"decoder": decoder} if decoder else None
    with conflicts_named(files), writing():
        changes = {name: store_outputs(dataset, name, m.sets, replace, origin) for name, m in systems.items()}
    split_by_id = dict(dataset.targets.values_list("source_id", "split"))
    imported = {}
    for name, matched in systems.items():
        stored = Expression.objects.filter(system__dataset=dataset, system__name=name, position=0)
        overall = coverage_of(stored.values_list("target__source_id", flat=True), split_by_id)
        imported[name] = SystemImport(changes[name], matched, coverage_of(matched.sets, split_by_id), overall)
    return OutputsImport(imported, [file.columns for file in files], decoder)


def match_systems(dataset: Dataset, system: str, files: Sequence[Predictions]) -> dict[str, Matched]:
    """Match each system's rows to targets. A value of the system column makes the system SYSTEM-VALUE."""
    parts: dict[str, list[Predictions]] = defaultdict(list)
    for file in files:
        rows: dict[str, list[OutputRecord]] = defaultdict(list)
        for at, row in enumerate(file.rows):
            rows[f"{system}-{file.systems[at]}" if file.systems else system].append(row)
        for name, own in rows.items():
            check_system_name(name)
            parts[name].append(file._replace(rows=own, systems=()))
    if len(parts) > MOST_SYSTEMS:
        raise InputError(SYSTEM_COLUMN, f" would make {len(parts):,} systems; the limit is {MOST_SYSTEMS}.")
    return {name: match(dataset, own) for name, own in parts.items()}


@contextmanager
def conflicts_named(files: Sequence[Predictions]) -> Iterator[None]:
    """Add the files' names, and the two ways out, to a conflict with what a system already has."""
    try:
        yield
    except TextConflict as error:
        paths = ", ".join(str(file.path) for file in files)
        raise InputError(f"{paths}: {error} Choose another system name, ", OR_REPLACE, ".") from error


def plan_changes(
    dataset: Dataset,
    name: str,
    sets: Mapping[str, Sequence[str]],
    replace: bool,
    origin: Mapping[str, Any] | None = None,
) -> Plan:
    """Compare the sets with what the system has. To replace is to replace each split that they touch."""
    targets = list(dataset.targets.values_list("source_id", "pk", "split"))
    keys = {each: key for each, key, _ in targets}
    system = dataset.systems.filter(name=name).first()
    stored = texts_by_target(dataset, name) if system else {}
    differing = [each for each in sets if keys[each] in stored and stored[keys[each]] != list(sets[each])]
    if differing and not replace:
        first = differing[0]
        raise TextConflict(
            f"{name!r} already has different text for {len(differing):,} of these targets: "
            f"ref_id {first} has {stored[keys[first]]}, not {list(sets[first])}."
        )
    splits = {split for each, _, split in targets if replace and each in sets}
    plan = Plan(
        {keys[each]: texts for each, texts in sets.items() if keys[each] not in stored},
        {keys[each]: sets[each] for each in differing},
        [key for each, key, split in targets if split in splits and key in stored and each not in sets],
    )
    if system:
        _check_origin(system, origin or {}, any(plan), replace)
    return plan


def store_outputs(
    dataset: Dataset,
    name: str,
    sets: Mapping[str, Sequence[str]],
    replace: bool = False,
    origin: Mapping[str, Any] | None = None,
) -> Changes:
    """Add to a system, making it if need be. `sets` holds expressions by the target's source id.

    `replace` also removes its text for the other targets of their splits. `origin` is merged into its own.
    """
    check_system_name(name)
    with writing():
        # The row lock makes two imports into one system take turns.
        system, _ = System.objects.select_for_update().get_or_create(dataset=dataset, name=name)
        new, differing, removed = plan_changes(dataset, name, sets, replace, origin)
        if origin:
            system.origin |= origin
            system.save(update_fields=["origin"])
        old = [*differing, *removed]
        for start in range(0, len(old), 500):
            system.expressions.filter(target__in=old[start : start + 500]).delete()
        insert(
            Expression,
            ["system_id", "target_id", "position", "text"],
            (
                (system.pk, key, *placed)
                for key, texts in (new | differing).items()
                for placed in enumerate(texts)
            ),
        )
    return Changes(len(new), len(differing), len(sets) - len(new) - len(differing), len(removed))


def _check_origin(system: System, origin: Mapping[str, Any], changes_text: bool, replace: bool) -> None:
    if changes_text and {"checkpoint", "speaker"} & (system.origin.keys() - origin.keys()):
        raise InputError(f"{system.name!r} was generated here, and takes no other text. Choose another name.")
    for key, value in origin.items():
        if not replace and system.origin.get(key, value) != value:
            raise TextConflict(f"{system.name!r} already has the {key} {system.origin[key]}, not {value}.")


def outputs_file(dataset_name: str, system: str) -> str:
    rows = ",\n".join(map(json.dumps, export_outputs(dataset_name, system)))
    return f'{{"predictions": [\n{rows}\n]}}\n'


def export_outputs(dataset_name: str, system: str) -> list[dict[str, int | str]]:
    """The rows of a predictions file, with each target's set together and in order."""
    dataset = find_dataset(dataset_name)
    texts = texts_by_target(dataset, system)
    return [
        {"ref_id": int(source_id) if re.fullmatch("0|-?[1-9][0-9]*", source_id) else source_id, "sent": text}
        for key, source_id in dataset.targets.order_by("pk").values_list("pk", "source_id")
        for text in texts.get(key, [])
    ]
