"""Keeping what listeners and imported scores made of each expression.

A result is found by its target and a digest of the text, so a text that changes has none.
"""

import hashlib
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from django.db.models import F, QuerySet

from analysis.scores.model_scores import LISTENER, ModelScore, Result
from evalsite.corpus.models import HUMAN, Dataset, Expression, ExpressionScore, Reference, Scorer, System
from evalsite.storage.database import writing

Key = tuple[int, str]
"""A target's primary key, and the digest of a text."""
AT_ONCE = 500


def spaced(text: str) -> str:
    """Give a text as a study freezes it, and as a listener gets it."""
    return " ".join(text.split())


def key_of_text(target: int, text: str) -> Key:
    return target, hashlib.sha256(spaced(text).encode()).hexdigest()[:32]


def results_of(scorer: Scorer, **targets: Any) -> dict[Key, Result]:
    """Read a scorer's results. `targets` are filters such as `target__split`."""
    rows = scorer.results.filter(**targets).values_list("target", "digest", *Result._fields)
    return {(target, digest): Result(*result) for target, digest, *result in rows.iterator()}


def store_results(scorer: Scorer, results: Mapping[Key, Result]) -> None:
    """Add results, a few at a time so that workers' answers do not wait. Those that it has stay."""
    rows = (
        ExpressionScore(scorer=scorer, target_id=target, digest=digest, **result._asdict())
        for (target, digest), result in results.items()
    )
    while batch := list(islice(rows, AT_ONCE)):
        with writing():
            ExpressionScore.objects.bulk_create(batch, ignore_conflicts=True)
            _revise(Scorer.objects.filter(pk=scorer.pk))


def _revise(scorers: QuerySet[Scorer]) -> None:
    scorers.update(revision=F("revision") + 1)


def state_of_scorers(dataset: Dataset) -> list[tuple[Any, ...]]:
    """Give what changes whenever the dataset's results do, for the key of a cache."""
    return list(dataset.scorers.order_by("pk").values_list("key", "name", "revision", "about"))


class StoredScore:
    """One column of results: a listener's for any system, or those imported under a name for each."""

    def __init__(self, scorers: list[Scorer], **targets: Any) -> None:
        first = scorers[0]
        identity = first.key if first.kind == LISTENER else ""
        self.score = ModelScore(first.name, first.kind, identity, **first.about)
        self._by_system = {_system_of(each): results_of(each, **targets) for each in scorers}

    def result(self, system: str, target: int, text: str) -> Result | None:
        results = self._by_system.get(None if self.score.kind == LISTENER else system, {})
        return results.get(key_of_text(target, text))


def _system_of(scorer: Scorer) -> str | None:
    return None if scorer.kind == LISTENER else scorer.system.name if scorer.system else HUMAN


def imported_scores(dataset: Dataset, **targets: Any) -> list[StoredScore]:
    by_name: dict[str, list[Scorer]] = {}
    for scorer in dataset.scorers.exclude(kind=LISTENER).select_related("system"):
        by_name.setdefault(scorer.name, []).append(scorer)
    return [StoredScore(by_name[name], **targets) for name in sorted(by_name)]


def forget_scorers(scorers: QuerySet[Scorer]) -> None:
    ExpressionScore.objects.filter(scorer__in=scorers).delete()
    scorers.delete()


def forget_texts(dataset: int, texts: Iterable[tuple[int, str]]) -> None:
    """Delete the results for these targets' texts, which are gone, unless another system has the same."""
    scorers = Scorer.objects.filter(dataset=dataset)
    if not scorers.exists():
        return
    left = iter({key_of_text(*each) for each in texts})
    while gone := set(islice(left, AT_ONCE)):
        there = {"target__in": {target for target, _ in gone}}
        for model in (Expression, Reference):
            gone -= {
                key_of_text(*each) for each in model.objects.filter(**there).values_list("target", "text")
            }
        rows = ExpressionScore.objects.filter(**there).values_list("pk", "target", "digest")
        keys = [key for key, target, digest in rows if (target, digest) in gone]
        for start in range(0, len(keys), AT_ONCE):
            ExpressionScore.objects.filter(pk__in=keys[start : start + AT_ONCE]).delete()
    _revise(scorers)


def forget_system(system: System) -> None:
    """Delete a system's expressions with their results, ahead of the system itself."""
    forget_scorers(system.scorers.all())
    has_results = system.dataset.scorers.exists()
    texts = list(system.expressions.values_list("target", "text")) if has_results else []
    system.expressions.all().delete()
    forget_texts(system.dataset_id, texts)
