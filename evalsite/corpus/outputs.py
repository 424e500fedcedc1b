"""Importing, storing and exporting what a system said."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from evalsite.corpus.bulk import insert
from evalsite.corpus.coverage import Coverage, coverage_of, looks_foreign
from evalsite.corpus.lookup import find_dataset, require_targets, texts_by_target
from evalsite.corpus.models import Dataset, Expression, System
from evalsite.corpus.names import check_system_name
from evalsite.corpus.options import OR_REPLACE
from evalsite.corpus.readers.predictions import OutputOptions, Predictions, read_outputs
from evalsite.corpus.target_match import Matched, match
from evalsite.errors import InputError
from evalsite.storage.database import writing

DECODER = re.compile(r"[a-z][a-z0-9-]*(:{0}(,{0})*)?".format(r"[a-z][a-z0-9_-]*=[\w.+-]+"))


class Changes(NamedTuple):
    """Numbers of targets."""

    added: int
    replaced: int
    unchanged: int


class TextConflict(InputError):
    """The system already has different text for some of the targets, or another origin."""


class OutputsImport(NamedTuple):
    changes: Changes
    matched: Matched
    coverage: list[Coverage]
    system_coverage: list[Coverage]
    looks_foreign: bool
    decoder: str | None


def import_outputs(
    dataset_name: str,
    system: str,
    *paths: Path,
    replace: bool = False,
    decoder: str | None = None,
    **options: str | None,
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
    matched = match(dataset, files)
    split_by_id = dict(dataset.targets.values_list("source_id", "split"))
    origin = {"decoder": decoder} if decoder else None
    try:
        changes = store_outputs(dataset, system, matched.sets, replace, origin)
    except TextConflict as error:
        paths = ", ".join(str(file.path) for file in files)
        raise InputError(f"{paths}: {error} Choose another system name, ", OR_REPLACE, ".") from error
    coverage = coverage_of(matched.sets, split_by_id)
    stored = Expression.objects.filter(system__dataset=dataset, system__name=system, position=0)
    overall = coverage_of(stored.values_list("target__source_id", flat=True), split_by_id)
    foreign = looks_foreign(coverage, len(matched.unknown))
    return OutputsImport(changes, matched, coverage, overall, foreign, decoder)


def store_outputs(
    dataset: Dataset,
    name: str,
    sets: Mapping[str, Sequence[str]],
    replace: bool = False,
    origin: Mapping[str, Any] | None = None,
) -> Changes:
    """Add to a system, making it if need be. `sets` holds expressions by the target's source id.

    `origin` is merged into the system's own.
    """
    check_system_name(name)
    keys = dict(dataset.targets.values_list("source_id", "pk"))
    with writing():
        # The row lock makes two imports into one system take turns.
        system, _ = System.objects.select_for_update().get_or_create(dataset=dataset, name=name)
        stored = texts_by_target(dataset, name)
        new = [each for each in sets if keys[each] not in stored]
        differing = [each for each in sets if keys[each] in stored and stored[keys[each]] != list(sets[each])]
        if differing and not replace:
            first = differing[0]
            raise TextConflict(
                f"{name!r} already has different text for {len(differing):,} of these targets: "
                f"ref_id {first} has {stored[keys[first]]}, not {list(sets[first])}."
            )
        if (new or differing) and {"checkpoint", "speaker"} & (system.origin.keys() - (origin or {}).keys()):
            raise InputError(f"{name!r} was generated here, and takes no other text. Choose another name.")
        if origin:
            _record_origin(system, origin, replace)
        for start in range(0, len(differing), 500):
            system.expressions.filter(target__in=[keys[e] for e in differing[start : start + 500]]).delete()
        insert(
            Expression,
            ["system_id", "target_id", "position", "text"],
            (
                (system.pk, keys[each], *placed)
                for each in new + differing
                for placed in enumerate(sets[each])
            ),
        )
    return Changes(len(new), len(differing), len(sets) - len(new) - len(differing))


def _record_origin(system: System, origin: Mapping[str, Any], replace: bool) -> None:
    for key, value in origin.items():
        if not replace and system.origin.get(key, value) != value:
            raise TextConflict(f"{system.name!r} already has the {key} {system.origin[key]}, not {value}.")
    system.origin |= origin
    system.save(update_fields=["origin"])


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
