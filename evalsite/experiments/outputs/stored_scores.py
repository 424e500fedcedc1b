"""Scoring the stored systems for an experiment's outputs, each of them once however many outputs show it."""

import hashlib
import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from analysis.scores.lengths import LENGTH, length_scores
from analysis.scores.measurements import Measured, Measurer, usual_metrics
from analysis.scores.metric import Texts
from analysis.scores.report import Target, common_targets, left_out_of
from evalsite.corpus.lookup import find_dataset
from evalsite.corpus.system_scores import read_split
from generators.observer import Observer


class Scored(NamedTuple):
    """Systems' scores on the targets of one split that they all describe, as `score` would give them."""

    targets: list[Target]
    scores: dict[str, Measured]
    """By stored system: every registered metric, undefined if it did not run, and `length`."""
    sets: dict[str, list[Sequence[str]]]
    left_out: dict[str, Any]
    """As in the JSON of `score`."""
    failures: dict[str, str]
    """Why each metric that was asked for did not run."""
    digest: str
    """Covers the references and every expression."""

    @property
    def pictures(self) -> list[str]:
        return [each.image_id for each in self.targets]


class _Shared(Measurer):
    def __init__(self) -> None:
        super().__init__()
        self.known: dict[str, Measured] = {}
        """Scores, by the digest of the expressions and references that they are of."""


_shared: ContextVar[_Shared | None] = ContextVar("scoring", default=None)


@contextmanager
def sharing_scores() -> Iterator[_Shared]:
    """Have every call of `scored` within the block share its scores, and programs such as METEOR's Java."""
    if (shared := _shared.get()) is not None:
        yield shared
        return
    with _Shared() as shared:
        token = _shared.set(shared)
        try:
            yield shared
        finally:
            _shared.reset(token)


def scored(
    dataset: str, split: str, systems: Sequence[str], scores: Collection[str], observer: Observer
) -> Scored:
    """Score stored systems by the usual metrics, and by any optional ones among `scores`."""
    every, outputs, _ = read_split(find_dataset(dataset), systems, split)
    targets = common_targets(every, outputs)
    references, of_targets = [each.references for each in targets], _digest(targets)
    sets = {name: [own.sets[each.ref_id] for each in targets] for name, own in outputs.items()}
    keys = {name: _digest([of_targets, own, outputs[name].are_references]) for name, own in sets.items()}
    metrics = [name for name in dict.fromkeys([*usual_metrics(), *scores]) if name != LENGTH]
    with sharing_scores() as shared:
        for done, (name, key) in enumerate(keys.items()):
            observer.progress(f"Scoring {dataset} {split}", done, len(keys))
            if key not in shared.known:
                shared.known[key] = {LENGTH: length_scores(sets[name])}
            known = shared.known[key]
            lacking = [each for each in metrics if each not in known and each not in shared.failures]
            if lacking and not outputs[name].are_references:
                known |= shared.score(Texts(sets[name], references), lacking)
        found = {
            name: shared.filled(shared.known[key], len(targets)) | {LENGTH: shared.known[key][LENGTH]}
            for name, key in keys.items()
        }
        failures = {name: why for name, why in shared.failures.items() if name in scores}
    return Scored(targets, found, sets, left_out_of(every, outputs), failures, _digest(keys))


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
